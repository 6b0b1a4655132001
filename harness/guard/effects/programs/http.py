"""HTTP clients: what they save, what they send, what they delete, and that their output is a download."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.network import download, host_of, is_local, request, send_embedded
from harness.guard.effects.values import all_possibilities, joined, possibilities, sources_of, spaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

CURL_DATA = "-d --data --data-binary --data-ascii --data-urlencode --json --url-query"
CURL_LITERAL = "--data-raw --form-string"  # here a leading `@` names no file
CURL_BODY = f"{CURL_DATA} {CURL_LITERAL} -F --form"
CURL_VALUED = (
    f"{CURL_DATA} {CURL_LITERAL} -o -F -H -X -u -A -b -c -e -m -T -w -x -K -D -z -Q -r -E -C -U -Y -y --output"
    " --output-dir --form --header --request --user --user-agent --cookie --cookie-jar --max-time --connect-timeout"
    " --upload-file --write-out --proxy --config --dump-header --retry --url --cacert --cert --key --resolve"
    " --retry-delay --retry-max-time --proto --referer --range --max-redirs --limit-rate --unix-socket --noproxy"
    " --trace --trace-ascii --stderr --oauth2-bearer --aws-sigv4 --netrc-file --connect-to --interface"
    " --proxy-user --quote --max-filesize"
)
WGET_VALUED = (
    "-O -o -a -P -T -t -U -i -e -w -l -A -R --output-document --output-file --directory-prefix --header --timeout"
    " --tries --post-file --post-data --body-file --body-data --method --user --password --user-agent"
)
HTTPIE_VALUED = "-a -A -o -p -s --auth --auth-type --output --print --style --session --timeout --verify --cert --raw"
CURL_HEADERS = "-H -u -b -U --header --user --cookie --proxy-user --oauth2-bearer"
PASTE_SITES = (
    *"paste pastebin dpaste hastebin termbin sprunge ix.io 0x0.st transfer.sh file.io bashupload catbox".split(),
    *"tmpfiles temp.sh gofile clbin bpa.st".split(),
)
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


def _exchange(call: Invocation, method: str, urls: list[str], texts: list[str], files: list[str]) -> None:
    """Record requests whose body is made of `texts` and the content of `files`."""
    contents = [call.read(name) for name in files if name and (name != "-" or call.stdin is not None)]
    for url in urls:
        request(call, method, url, spaced([*texts, *contents], "\n"))
    if not all(is_local(url) for url in urls):
        send_embedded(call, *urls, *texts)
        _send_files(call, urls, joined(contents))
    call.output = download(call, *urls)


def _send_files(call: Invocation, urls: list[str], content: str) -> None:
    """Send files. An upload or a paste is published, while a request's body may well hold the key that it uses."""
    is_upload = not {"-F", "--form", "-T", "--upload-file"}.isdisjoint(call.args)
    if sources_of(content) and (is_upload or any(host_of(url).startswith(PASTE_SITES) for url in urls)):
        from harness.guard.effects.publishing import publish

        publish(call, content)
    else:
        call.send(content)


def _print_request(call: Invocation, parts: list[str]) -> None:
    """Record that a verbose mode shows these parts of the request."""
    from harness.guard.effects.traces import trace

    trace(call.shell, parts)


def _file_name(url: str) -> str:
    return disk.name(url.partition("?")[0].split("://", 1)[-1].partition("/")[2]) or "index.html"


def _curl_method(options: Options) -> str:
    has_body = any(name != "--url-query" for name, _ in options.given if name in CURL_BODY.split())
    if options.has("-T --upload-file"):
        return options.value("-X --request", "PUT")
    return options.value("-X --request", "POST" if has_body and not options.has("-G --get") else "GET")


def _curl_files(options: Options) -> list[str]:
    names = ["-" if name == "." else name for name in options.values("-T --upload-file")]
    names += [data[1:] for data in _marked(options.values(CURL_DATA)) if data.startswith("@")]
    encoded = _marked(options.values("--data-urlencode --url-query"))
    names += [data.partition("=")[0].partition("@")[2] for data in encoded]
    fields = [field.partition("=")[2] for field in _marked(options.values("-F --form"))]
    return names + [field[1:].partition(";")[0].strip('"') for field in fields if field.startswith(("@", "<"))]


def _marked(values: list[str]) -> list[str]:
    """The values that may name a file. In a loop over a listing, one stands for a value for each name."""
    return all_possibilities([value for value in values if "@" in value or "<" in value])


def _upload_to_servers(call: Invocation, urls: list[str]) -> None:
    from harness.guard.effects.remote_writes import copy_to_address

    for url in urls:
        if url.startswith(("sftp://", "scp://", "ftp://", "ftps://")):
            copy_to_address(call, url)


@program("curl")
def curl(call: Invocation) -> None:
    options = Options(call.args, CURL_VALUED)
    urls = options.operands + options.values("--url")
    texts = options.values(CURL_BODY)
    _exchange(call, _curl_method(options), urls, texts, [*_curl_files(options), "-"])
    if options.has("-T --upload-file"):
        _upload_to_servers(call, urls)
    call.output = joined([call.output, *[call.read(url[7:]) for url in urls if url.startswith("file:///")]])
    _trace_curl(call, options, urls, texts)
    names = options.values("-o --output")
    names += [_file_name(url) for url in urls if options.has("-O --remote-name --remote-name-all")]
    folder = options.value("--output-dir")
    call.save_output([disk.join(folder, name) if folder and name != "-" else name for name in names])
    for name in options.values("-c -D --cookie-jar --dump-header"):
        if name != "-":
            call.write(name)


def _trace_curl(call: Invocation, options: Options, urls: list[str], texts: list[str]) -> None:
    """Follow `-v`, which prints the request's address and headers, and `--trace`, which prints its body too."""
    head = [*urls, *options.values(CURL_HEADERS)]
    if options.value("--trace --trace-ascii") in ("-", "%", "/dev/stdout", "/dev/stderr"):
        _print_request(call, head + texts)
    elif options.has("-v --verbose") and options.value("--stderr", "-") == "-":
        _print_request(call, head)


@program("wget")
def wget(call: Invocation) -> None:
    options = Options([arg for arg in call.args if arg not in ("-nv", "-nc", "-nd", "-np", "-nH")], WGET_VALUED)
    texts, files = options.values("--post-data --body-data"), options.values("--post-file --body-file")
    _exchange(call, options.value("--method"), options.operands, texts, files)
    call.save_output(options.values("-O --output-document"))
    if options.has("-d --debug"):
        _print_request(call, options.operands + options.values("--header --password"))
    folder = options.value("-P --directory-prefix", ".")
    for url in options.operands if not options.has("-O --output-document --spider") else ():
        call.write(f"{folder}/{_file_name(url)}", "append", call.output)  # an existing file is kept


@program("http https xh xhs")
def httpie(call: Invocation) -> None:
    options = Options(call.args, HTTPIE_VALUED)
    words = list(options.operands)
    method = words.pop(0) if words[1:] and words[0].upper() in METHODS else ""
    if not words or options.has("--offline --help"):
        return
    url, *items = words
    texts, files = _httpie_body(items)
    has_body = files or options.has("--raw") or any(not text.partition("=")[2].startswith("=") for text in texts)
    if not method and not has_body and call.stdin is None:  # `name==value` goes into the query
        method = "GET"
    if not options.has("-I --ignore-stdin"):
        files.insert(0, "-")
    _exchange(call, method, [url], options.values("--raw") + texts, files)
    if options.has("-v --verbose") or "H" in options.value("-p --print"):
        _print_request(call, words + options.values("-a --auth"))
    saved = options.values("-o --output")
    call.save_output(saved)
    if options.has("-d --download") and not saved:
        call.write(_file_name(url), "append", call.output)


def _httpie_body(items: list[str]) -> tuple[list[str], list[str]]:
    """The texts and the files that a request's items send.

    Items are `name=text`, `Header:text`, and for a file `@path`, `name@path`, `name=@path` or `name:=@path`.
    """
    texts, files = [], []
    for item in items:
        name, at, _ = item.partition("@")
        if at and not set(name.rstrip(":=")) & set(":="):
            files += [line.partition("@")[2].partition(";")[0] for line in possibilities(item)]
        elif "=" in item and ":" not in item.partition("=")[0].rstrip(":"):
            texts.append(item)
    return texts, files
