"""The published claims, each recomputed and set beside the published value."""

from luffa.reproduce.claim import Status
from luffa.reproduce.report import ClaimResult, Report, check, claim_ids, run

__all__ = ["ClaimResult", "Report", "Status", "check", "claim_ids", "run"]
