"""Can this LLM judge be trusted with this rubric?

The names in `__all__` are the public interface; every submodule is private. Names load on first
use, so that `import axcal` stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

__all__ = [
    "AgreeResult",
    "AxcalError",
    "CalibrateResult",
    "CertifyResult",
    "Check",
    "CompareResult",
    "Confusion",
    "Criterion",
    "CriterionResult",
    "DatasetListResult",
    "DatasetResult",
    "DegradeResult",
    "DemoResult",
    "DifferenceResult",
    "DriftResult",
    "ExperimentResult",
    "GenerateResult",
    "GradeResult",
    "HistoryResult",
    "ImportResult",
    "InitResult",
    "InputError",
    "Item",
    "JudgeResult",
    "LabelResult",
    "LintResult",
    "NotCertifiedError",
    "PlanResult",
    "QualityResult",
    "Rate",
    "RecipeListResult",
    "ReportResult",
    "ReviewResult",
    "RunStoppedError",
    "SchemaResult",
    "TrialPlanResult",
    "TuneResult",
    "Verdict",
    "VerifyResult",
    "agree",
    "calibrate",
    "certify",
    "compare",
    "datasets",
    "degrade",
    "demo",
    "drift",
    "experiment",
    "generate",
    "grade",
    "history",
    "import_items",
    "init",
    "label",
    "lint",
    "load_dataset",
    "plan",
    "quality",
    "review",
    "schema",
    "tune",
    "verify",
    "write_report",
]

if TYPE_CHECKING:
    from axcal.api.agree import AgreeResult, agree
    from axcal.api.calibrate import CalibrateResult, calibrate
    from axcal.api.certify import CertifyResult, certify
    from axcal.api.compare import CompareResult, compare
    from axcal.api.datasets import DatasetListResult, DatasetResult, datasets, load_dataset
    from axcal.api.degrade import degrade
    from axcal.api.demo import DemoResult, demo
    from axcal.api.drift import DriftResult, drift
    from axcal.api.experiment import ExperimentResult, experiment
    from axcal.api.generate import generate
    from axcal.api.grade import GradeResult, grade
    from axcal.api.history import DifferenceResult, HistoryResult, history
    from axcal.api.importing import ImportResult, import_items
    from axcal.api.init import InitResult, init
    from axcal.api.label import LabelResult, label
    from axcal.api.lint import lint
    from axcal.api.plan import PlanResult, plan
    from axcal.api.quality import quality
    from axcal.api.report import ReportResult, write_report
    from axcal.api.review import ReviewResult, review
    from axcal.api.schema import SchemaResult, schema
    from axcal.api.trials import TrialPlanResult
    from axcal.api.tune import TuneResult, tune
    from axcal.api.verify import VerifyResult, verify
    from axcal.certificates.results import JudgeResult
    from axcal.certification.results import CriterionResult
    from axcal.core.errors import AxcalError, InputError, NotCertifiedError, RunStoppedError
    from axcal.core.items import Item
    from axcal.core.rubric import Criterion
    from axcal.core.verdicts import Verdict
    from axcal.decision.checks import Check
    from axcal.report.results.degrade import DegradeResult, RecipeListResult
    from axcal.report.results.generation import GenerateResult, QualityResult
    from axcal.report.results.lint import LintResult
    from axcal.stats.rate import Confusion, Rate
else:
    # Any other name is a function, or its result, in the module of `api` that has its name.
    _HOMES = {
        "DatasetResult": "api.datasets",
        "DatasetListResult": "api.datasets",
        "load_dataset": "api.datasets",
        "DegradeResult": "report.results.degrade",
        "RecipeListResult": "report.results.degrade",
        "GenerateResult": "report.results.generation",
        "QualityResult": "report.results.generation",
        "LintResult": "report.results.lint",
        "DifferenceResult": "api.history",
        "ImportResult": "api.importing",
        "import_items": "api.importing",
        "write_report": "api.report",
        "TrialPlanResult": "api.trials",
        "JudgeResult": "certificates.results",
        "CriterionResult": "certification.results",
        "AxcalError": "core.errors",
        "InputError": "core.errors",
        "NotCertifiedError": "core.errors",
        "RunStoppedError": "core.errors",
        "Item": "core.items",
        "Criterion": "core.rubric",
        "Verdict": "core.verdicts",
        "Check": "decision.checks",
        "Confusion": "stats.rate",
        "Rate": "stats.rate",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'axcal' has no attribute {name!r}")
        home = _HOMES.get(name, f"api.{name.removesuffix('Result').lower()}")
        return getattr(import_module(f"axcal.{home}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
