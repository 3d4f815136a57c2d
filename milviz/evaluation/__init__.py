"""Compare methods honestly: the same folds for all, tuning inside them, and a test of the ranks."""

from milviz.evaluation._compare import compare
from milviz.evaluation._inputs import METHODS
from milviz.evaluation._inputs import data_called as data_called
from milviz.evaluation._inputs import named_methods as named_methods
from milviz.evaluation._instances import deletion
from milviz.evaluation._latex import latex_table
from milviz.evaluation._paired import PairedTest, paired_test
from milviz.evaluation._ranks import Ranking, friedman
from milviz.evaluation._rules import PASS_MARK as PASS_MARK
from milviz.evaluation._rules import RULE_TESTS as RULE_TESTS
from milviz.evaluation._rules import rule_tests
from milviz.evaluation._stored import stored_results
from milviz.evaluation._tables import SCORES as SCORES
from milviz.evaluation._tables import has_hit_rates as has_hit_rates
from milviz.evaluation._tables import require_columns as require_columns
from milviz.evaluation._tables import score_table, summarize
from milviz.evaluation._tables import with_guessing as with_guessing
from milviz.evaluation._timing import fit_times, speedups

__all__ = [
    "METHODS",
    "PairedTest",
    "Ranking",
    "compare",
    "deletion",
    "fit_times",
    "friedman",
    "latex_table",
    "paired_test",
    "rule_tests",
    "score_table",
    "speedups",
    "stored_results",
    "summarize",
]
