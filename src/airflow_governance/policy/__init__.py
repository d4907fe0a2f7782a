"""The policy file, its vocabulary, and the precedence that chooses a column's mask."""

from airflow_governance.policy.policy import Policy, load_policy

__all__ = ["Policy", "load_policy"]
