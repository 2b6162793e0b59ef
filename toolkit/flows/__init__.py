"""Flow signals: how unlikely a flow of money is, given what was known of its parties. No labels, no database."""

from moneytrail.flows.detection import Detection, detect
from moneytrail.flows.history import History
from moneytrail.flows.learnable import features, features_by_step
from moneytrail.flows.notes import Note, NoteKind
from moneytrail.flows.parameters import FlowParameters

__all__ = ["Detection", "FlowParameters", "History", "Note", "NoteKind", "detect", "features", "features_by_step"]
