"""Checks of the model and of each service. Every finding that is not well says how to mend it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

import msgspec

from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import Passage
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.kafka.cluster import open_cluster
from brandpulse.stream.kafka.marks import has_marks
from brandpulse.stream.kafka.setting import parse_setting
from brandpulse.stream.post import now_ms
from brandpulse.stream.sources.status import source_statuses
from brandpulse.stream.store.persistence import server_info
from brandpulse.stream.store.store import Store

Level = Literal["ok", "warning", "problem"]
Check = Iterable[tuple[Level, str]]

NEARLY_FULL = 0.9
LARGE_LAG = 1000
_PROBE = Passage("The flight was great, and the crew were so kind to all of us")


class Finding(msgspec.Struct):
    subject: str
    level: Level
    detail: str


def examine(subject: str, check: Callable[[], Check]) -> Iterator[Finding]:
    try:
        for level, detail in check():
            yield Finding(subject, level, detail)
    except BrandpulseError as error:
        yield Finding(subject, "problem", str(error))


def check_model(model: str) -> Check:
    load_scorer(model).score([_PROBE])
    yield "ok", f"{model} loads and scores"


def check_triton(model: str, triton: str) -> Check:
    load_scorer(model, triton).score([_PROBE])
    yield "ok", f"it serves {model}, and gives the known answers"


def check_redis(store: Store) -> Check:
    info = server_info(store.connection)
    used, limit, policy = int(info["used_memory"]), int(info["maxmemory"]), info["maxmemory_policy"]
    yield "ok", f"it answers at {store.connection.address}, and uses {used / 2**20:,.0f} MB"
    if info.get("cluster_enabled") == "1":
        yield "problem", "it is in cluster mode, and a batch is one write to many keys. Use a single primary"
    if info["role"] != "master":
        yield "problem", "it is a replica, and takes no writes. Set redis to the primary"
    if info["aof_enabled"] == "0":
        yield "warning", "it keeps no append-only file, so a restart loses counts. Set appendonly yes"
    if "err" in (info.get("aof_last_write_status"), info.get("rdb_last_bgsave_status")):
        yield "problem", "its last write to disk failed. Free some space, and read its log"
    if policy != "noeviction":
        level: Level = "problem" if limit else "warning"
        yield level, f"its policy is {policy}, so it drops data when full. Set maxmemory-policy noeviction"
    if limit and used > NEARLY_FULL * limit:
        level = "problem" if used >= limit else "warning"
        yield level, f"it is at {used / limit:.0%} of its memory limit. Raise maxmemory, or lower text_days"


def check_inputs(store: Store) -> Check:
    if rejected := len(store.rejections):
        yield "warning", f"Rejected records: {rejected:,}. See them with `brandpulse rejected list`"
    for name, status in source_statuses(store).all().items():
        if (state := status.state(now_ms())) == "stale":
            cause = status.trouble or "it has gone quiet"
            yield "warning", f"the source {name} is stale: {cause}. Check its `brandpulse watch`"
        else:
            yield "ok", f"the source {name} is {state}"


def check_kafka(url: str, store: Store | None) -> Check:
    """Creates nothing. `store` is None when Redis is down."""
    setting = parse_setting(url)
    with open_cluster(setting) as cluster:
        yield "ok", f"it answers at {setting.address}"
        if setting.security["security_protocol"] == "SASL_PLAINTEXT":
            yield "warning", "its login and the posts travel unencrypted. Use kafkas:// and a TLS listener"
        if missing := cluster.missing_topics():
            yield "warning", f"it has no topic {', '.join(missing)}. Start `brandpulse worker` to create them"
            return
        group = cluster.group_state()
    state = f"workers: {group.workers}, records waiting: {group.lag:,}"
    if not group.workers:
        yield "problem" if group.lag else "warning", f"{state}. Start `brandpulse worker`"
    elif group.lag > LARGE_LAG:
        yield "warning", f"{state}. If that does not fall, read the workers' logs, or add workers"
    else:
        yield "ok", state
    if store and group.has_read and not has_marks(store.cursors(), setting.inputs):
        yield (
            "problem" if group.workers else "warning",
            "workers have read records that this Redis does not hold. Start them with this redis setting",
        )
