import signal
from subprocess import PIPE

from brandpulse.inference.triton.repository import write_repository
from tests.stack.fixtures import available
from tests.stack.rig import Rig
from tests.stack.servers import Triton
from tests.stack.workers import STOP_SECONDS, Api, environment, eventually


def test_sigterm_ends_each_command_while_every_service_hangs(brandpulse, broker, kafka, tmp_path):
    def replay(name, **settings):
        env = environment(rig.settings | settings)
        process = brandpulse.start("replay", "-", f"--brand={name}", env=env, stdin=PIPE, stderr=PIPE)
        feed(process, name, 1)
        return process

    def feed(process, name, id):
        print(f'{{"id": "{name}{id}", "text": "{name}"}}', file=process.stdin, flush=True)

    write_repository("fast", tmp_path / "models")
    with Rig(tmp_path, kafka) as rig:
        triton = rig.enter_context(available(Triton, tmp_path / "triton", tmp_path / "models"))
        replays = {
            "kafka": replay("kafka"),
            "triton": replay("triton", kafka="", triton=triton.address),
            "redis": replay("redis", kafka=""),
        }
        services = [rig.start_worker(), rig.enter_context(Api(tmp_path, rig.settings))]
        eventually(lambda: all(any(rig.store.totals(name)) for name in replays), "a post from each replay")

        rig.callback(broker.signal, signal.SIGCONT)
        for server in (broker, triton, rig.redis):
            server.signal(signal.SIGSTOP)
        for name, process in replays.items():
            feed(process, name, 2)
        assert "Waiting, with nothing lost" in replays["kafka"].stderr.readline()

        for process in [*replays.values(), *(service.popen for service in services)]:
            process.terminate()
        assert [service.popen.wait(STOP_SECONDS) for service in services] == [0, 0]
        for process in replays.values():
            process.wait(STOP_SECONDS)
            assert "Traceback" not in process.stderr.read()
        assert not any("Traceback" in service.log.read_text() for service in services)
