"""Customer scenarios: each customer against their profile, their own past and their trade. No labels, no database."""

from moneytrail.scenarios.checks import Check
from moneytrail.scenarios.detection import ScenarioResult, check, detect
from moneytrail.scenarios.explanations import Explanation, Texts

__all__ = ["Check", "Explanation", "ScenarioResult", "Texts", "check", "detect"]
