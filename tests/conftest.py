import os

from hypothesis import HealthCheck, settings

os.environ["DGZ_VERIFY"] = "1"  # the default of Options.verify, also in the processes that tests start

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")
