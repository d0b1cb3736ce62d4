"""A Kafka broker and a Redis server that ask for a password, over TLS."""

import subprocess
from pathlib import Path
from urllib.parse import quote

from tests.stack.install import program
from tests.stack.servers import HOST, Kafka, Redis, broker_settings, free_ports

USER = "monitor"
# It holds characters that mean something in a URL.
PASSWORD = "hunter2@/:?#%"


def make_certificate(folder: Path) -> tuple[Path, Path]:
    """A self-signed certificate for the loopback address, and its key."""
    folder.mkdir(parents=True, exist_ok=True)
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:{HOST}"
    command = [program("openssl", "OpenSSL"), *request.split(), f"-out={certificate}", f"-keyout={key}"]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


class SecureKafka(Kafka):
    """`address` is open to all, and `secure_address` takes PLAIN and SCRAM-SHA-512 over TLS."""

    def __init__(self, folder: Path) -> None:
        port, secure_port = free_ports(2)
        self.secure_address = f"{HOST}:{secure_port}"
        self.certificate, key = make_certificate(folder)
        (keystore := folder / "keystore.pem").write_text(key.read_text() + self.certificate.read_text())
        listener, modules = "listener.name.sasl_ssl", "org.apache.kafka.common.security"
        settings = broker_settings(port, f"SASL_SSL://{self.secure_address}") | {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            f"{listener}.plain.sasl.jaas.config": (
                f'{modules}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
            ),
            f"{listener}.scram-sha-512.sasl.jaas.config": f"{modules}.scram.ScramLoginModule required;",
        }
        super().__init__(folder, settings, port, [f"SCRAM-SHA-512=[name={USER},password={PASSWORD}]"])

    def secure_url(self, password: str = PASSWORD) -> str:
        return f"kafkas://{USER}:{quote(password, safe='')}@{self.secure_address}?cafile={self.certificate}"


class SecureRedis(Redis):
    def __init__(self, folder: Path) -> None:
        program("redis-server", "Redis, built with TLS")
        self.certificate, key = make_certificate(folder)
        super().__init__(
            folder,
            *("--port", 0, "--tls-port", "{port}", "--tls-auth-clients", "no", "--requirepass", PASSWORD),
            *("--tls-cert-file", self.certificate, "--tls-key-file", key),
        )
        self.url = f"rediss://:{quote(PASSWORD, safe='')}@{self.address}?ssl_ca_certs={self.certificate}"
