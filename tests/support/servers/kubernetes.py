"""A real kube-apiserver, on etcd, with no nodes: it validates and admits, and runs nothing."""

import json
import secrets
import subprocess
from contextlib import contextmanager

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.installation import free_port
from tests.support.programs import installed
from tests.support.servers.process import Process, answers


@contextmanager
def api_server(folder):
    """Yields `kubectl(*arguments, given="")`, which returns the completed process."""
    programs = installed("kubernetes-server=1.34", "kubernetes-client=1.34", "etcd") / "bin"
    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    config = _credentials(folder, port)

    def kubectl(*arguments, given=""):
        command = [programs / "kubectl", "--kubeconfig", config, "--cache-dir", folder / "cache", *arguments]
        return subprocess.run(command, input=given, capture_output=True, text=True, timeout=300, check=False)

    etcd = [
        programs / "etcd",
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
    ]
    server = [
        programs / "kube-apiserver",
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        f"--cert-dir={folder}",
        f"--token-auth-file={folder}/tokens",
        f"--service-account-key-file={folder}/signing.pem",
        f"--service-account-signing-key-file={folder}/signing.pem",
        "--service-account-issuer=https://127.0.0.1",
        "--service-cluster-ip-range=10.96.0.0/24",
    ]
    with (
        Process("etcd", etcd, folder, lambda: answers(f"{store}/health")),
        Process("kube-apiserver", server, folder, lambda: kubectl("get", "--raw=/readyz").returncode == 0),
    ):
        yield kubectl


def _credentials(folder, port):
    token, key = secrets.token_hex(16), ec.generate_private_key(ec.SECP256R1())
    form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    (folder / "signing.pem").write_bytes(key.private_bytes(*form, serialization.NoEncryption()))
    (folder / "tokens").write_text(f"{token},test,1,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": f"{folder}/apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))
    return folder / "kubeconfig"
