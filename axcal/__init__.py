"""Can this LLM judge be trusted with this rubric?

The names in `__init__.pyi` are the public interface; every submodule is private. They load on first
use, so that `import axcal` stays quick.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
