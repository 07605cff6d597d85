"""The certificate that keeps photos private on a shared network."""

import ipaddress
import ssl
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from dentalscreen.errors import InputError

LIFETIME = timedelta(days=365)


@dataclass(frozen=True)
class Certificate:
    """PEM files. `key` is `None` where `file` holds the private key too."""

    file: Path
    key: Path | None = None

    def check(self) -> None:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.file, self.key, password="")
        except OSError as error:
            raise InputError(
                f"{self.file} cannot be used for TLS ({error}). Give a PEM certificate with "
                "--cert and its unencrypted private key with --key."
            ) from error

    @property
    def fingerprint(self) -> str:
        """SHA-256, as browsers show it."""
        return _read(self.file).fingerprint(hashes.SHA256()).hex(" ").upper()


def own_certificate(folder: Path, addresses: list[str]) -> Certificate:
    """A self-signed certificate, kept while it fits so that a phone is warned only once."""
    file = folder / "station.pem"
    names = x509.SubjectAlternativeName(
        [x509.DNSName("localhost")]
        + [x509.IPAddress(ipaddress.ip_address(a)) for a in sorted({"127.0.0.1", *addresses})]
    )
    if not (file.exists() and _fits(_read(file), names)):
        folder.mkdir(parents=True, exist_ok=True)
        # A temporary file is readable by its owner alone, and the rename is all or nothing.
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(_self_signed(names))
        Path(draft.name).replace(file)
    return Certificate(file)


def _read(file: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(file.read_bytes())


def _fits(certificate: x509.Certificate, names: x509.SubjectAlternativeName) -> bool:
    covered = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    lasts = certificate.not_valid_after_utc > datetime.now(UTC) + timedelta(days=7)
    return lasts and set(names) <= set(covered)


def _self_signed(names: x509.SubjectAlternativeName) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "dentalscreen station")])
    start = datetime.now(UTC) - timedelta(days=1)  # Phones' clocks can be behind.
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + LIFETIME)
        .add_extension(names, critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    return certificate.public_bytes(pem) + key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
