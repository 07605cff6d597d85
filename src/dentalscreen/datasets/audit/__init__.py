"""What would make figures from a data set flatter: copies, conflicts, leaks and shortcuts."""

from dentalscreen.datasets.audit.auditing import audit_dataset
from dentalscreen.datasets.audit.findings import Audit
from dentalscreen.datasets.audit.report import prepare_folder, summary, write_audit

__all__ = ["Audit", "audit_dataset", "prepare_folder", "summary", "write_audit"]
