import os

from hypothesis import HealthCheck, settings

os.environ["DGZ_VERIFY"] = "1"  # the default of Options.verify, also in the processes that tests start
# Importing readline sets these, and the workers would hand them on to programs in terminals of other sizes.
os.environ.pop("COLUMNS", None)
os.environ.pop("LINES", None)

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")
