"""An optimising compiler from Dialog to Z-machine story files. The names in `__all__` are its whole public API."""

from dgz.api import Result, compile
from dgz.diagnostics import Diagnostic, Span
from dgz.options import Options
from dgz.version import VERSION

__version__ = VERSION
__all__ = ["Diagnostic", "Options", "Result", "Span", "__version__", "compile"]
