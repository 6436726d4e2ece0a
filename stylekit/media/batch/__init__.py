"""Many pictures in one run: naming the results, then making them."""

from stylekit.media.batch.plan import Job, plan_batch
from stylekit.media.batch.run import Outcome, Status, run_batch

__all__ = ["Job", "Outcome", "Status", "plan_batch", "run_batch"]
