"""Every Redis key of format 1. A change of name or layout needs a new version and a migration."""

FORMAT_VERSION = 1
PREFIX = "brandpulse:"

# Hash: `format`, the id of the `last-write`, each table's length in bytes, the `spam` list's version, and
# the marks `erased` (wiped text may still be on disk) and `restoring`.
META = f"{PREFIX}meta"
# Hash: post key to its first row, row count and revision.
POSTS = f"{PREFIX}posts"
# Hash: page name to the id of the batch that last wrote it.
PAGE_VERSIONS = f"{PREFIX}pages"
# Strings: `mentions:N` and `tags:N` follow this prefix, each a page of fixed-width rows.
PAGE = f"{PREFIX}page:"
# Hashes from a code in the rows to what it stands for.
NAMES = f"{PREFIX}names"
AUTHORS = f"{PREFIX}authors"
# Set of author keys.
SPAM_AUTHORS = f"{PREFIX}spam-authors"
# Hash: the name of an input, such as a Kafka partition, to how far it has been applied.
CURSORS = f"{PREFIX}cursors"
# Sorted set of rejection ids, by the time they expire.
REJECTIONS = f"{PREFIX}rejections"
# No batch is applied while a backup holds this lease.
WRITES_LEASE = "writes"


def counts(brand: int) -> str:
    """Hash: `hour:label` to a number of mentions."""
    return f"{PREFIX}counts:{brand}"


def text(block: int) -> str:
    """String: the posts of one batch end to end. It expires."""
    return f"{PREFIX}text:{block:016x}"


def rejection(rejection_id: str) -> str:
    return f"{PREFIX}rejection:{rejection_id}"


def ledger(run: str) -> str:
    return f"{PREFIX}ledger:{run}"


def documents(kind: str) -> str:
    return f"{PREFIX}documents:{kind}"


def lease(name: str) -> str:
    return f"{PREFIX}lease:{name}"
