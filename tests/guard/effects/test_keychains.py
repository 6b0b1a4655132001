"""Keychains, password managers and key tools."""

from support.families import cases, notable

EXPECTED = {
    "": """
        security find-identity -v -p codesigning
        security find-generic-password -s api
        security dump-trust-settings -d
        TOKEN=$(security find-generic-password -s api -w)
        pass ls
        pass -c web/mail
        op item list
        op item get mail
        op run --env-file .env -- true
        bw status
        doppler secrets --only-names
        doppler secrets set A=1
        gpg --list-secret-keys
        gpg --export -a me
        openssl rand -hex 32
        openssl x509 -noout -subject -in cert.pem
        openssl rsa -in key.pem -pubout
        openssl rsa -in key.pem -check -noout
        ssh-keygen -t rsa
        ssh-keygen -lf key
    """,
    "read:credential:conversation": """
        security find-generic-password -s api -w
        security dump-keychain
        secret-tool lookup service api
        pass web/mail
        pass show web/mail
        op read op://vault/mail/password
        op item get mail --reveal
        bw get password mail
        doppler secrets get KEY --plain
        infisical export
        sops -d secrets.yaml
        gpg -a --export-secret-keys me
    """,
    "read:file:conversation": """
        openssl rsa -in key.pem
        openssl base64 -in .env
        gpg -d notes.gpg
    """,
    "write": """
        openssl genrsa -out key.pem 2048
        openssl req -x509 -newkey rsa:2048 -keyout key.pem
        ssh-keygen -t ed25519 -N '' -f deploy
        sops -e -i secrets.yaml
    """,
    "write read:credential:file": """
        op inject -i template -o .env
    """,
    "hosted": """
        op item delete mail
        doppler secrets delete KEY
    """,
    "accounts": """
        security delete-keychain login.keychain
        pass rm web/mail
        gpg --delete-secret-keys me
    """,
    "halt": """
        op run -- killall -9 node
        doppler run -c dev -- reboot
        doppler run --command 'true && reboot'
        infisical run --env dev -- reboot
        sops exec-env secrets.yaml reboot
    """,
}


@cases(EXPECTED)
def test_effects(box, command, expected):
    assert notable(box, command) == expected
