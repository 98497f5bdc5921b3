"""Addresses: which of them name the same file, and how one is shown without its secrets or its local folder."""

import re
from pathlib import PureWindowsPath
from urllib.parse import quote

STORES = {"s3": "s3fs", "gs": "gcsfs", "hf": "huggingface_hub"}
VIDEO_ENDINGS = tuple(
    f".{ending}"
    for ending in "mp4 m4v mov mkv webm avi divx flv f4v wmv asf mpg mpeg m2v vob ts m2ts mts ogv 3gp rm rmvb mxf dv y4m".split()  # noqa: E501, SIM905
)
SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+]+)://")
URL_IN_TEXT = re.compile(r"[A-Za-z][A-Za-z0-9+]{1,9}://[^\s\"\\<>]+")

HOST = r"(?:\[[^\]/]*\]|[^:/?#@]*)(?::\d+)?"
LIKELY_HOST = r"(?:\[[^\]/]*\]|localhost|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:))(?::\d+)?"
# A password ought to spell / ? and # as %2F, %3F and %23, but people paste it as it is. The first that fits stands.
USER_INFO_READINGS = [
    re.compile(rf"([^/?#]*:[^/?#]*#[^/]*)@{HOST}/"),  # Nobody puts a fragment straight after a host.
    re.compile(rf"(?:([^/?#]*)@)?{HOST}(?:[/?#]|$)"),  # It is well-formed.
    re.compile(rf"(.*?)@{LIKELY_HOST}(?:[/?#]|$)"),
    re.compile(rf"(.*?)@{HOST}(?:[/?#]|$)"),
]
# In `ann:12/ab@example.org/a.mp4`, either `ann` is a host and 12 its port, or `12/ab` is a password.
PERHAPS_USER_INFO = re.compile(
    r"(?!localhost:|[\d.]+:|\[)"
    r"(?:[^/?#@]*:\d+|[^/?#]*:[^/?#]*@[^/?#.:]*)"  # Digits like a port, or an @ and a name like a host.
    rf"(?:[/#][^?]*?|\?[^=]*?)@(?={LIKELY_HOST}/)"
)
STORE_USER_INFO = re.compile(r"[^/:]*:.*?@")

# These change each time that a link to the same file is signed: by S3, CloudFront, Google, Alibaba, Tencent, Akamai.
SIGNATURE = re.compile(
    r"(x-(amz|goog|oss)-[^=]*|(aws|oss)accesskeyid|googleaccessid|signature|sig|expires|policy|key-pair-id"
    r"|q-(sign|ak|key|header|url)[^=]*|hdnts|hdnea|__token__|access_token|auth_key)=",
    re.IGNORECASE,
)
AZURE_SIGNATURE = re.compile(r"(s[veptrsi]|spr|srt|sip|sdd|ses|sk(oid|tid|[tesv]))=")
NGINX_SIGNATURE = re.compile(r"(st|e|ts)=")
NGINX_DIGEST = re.compile(r"st=(?![\d.:]*$)")  # A number is a start time.
NGINX_TIME = re.compile(r"(e|ts)=\d{10}$")
AKAMAI_PATH_SIGNATURE = re.compile(r"/[^/]*\bexp=\d+~(?:acl=[^~]*~|(?!acl=)[^/~]*~)*?hmac=[^/]*(?=/)")

# These may be secret, but may also be what tells two files apart.
PERHAPS_SECRET = re.compile(
    r"[^=]*(token|key|secret|pass|pwd|auth|sig|credential|session|hmac|jwt|hash|md5|ticket|code)[^=]*=|[^=]*=.{40}"
    rf"|{NGINX_DIGEST.pattern}",
    re.IGNORECASE,
)
# Beside a time of expiry, a long value is a signature, whatever its name. `v` names a video.
EXPIRY = re.compile(r"[?&][\w-]+=\d{10}(?:\d{3})?(?:&|$)")
LONG_VALUE = re.compile(r"(?!v=)[^=]*=[\w%+/=~-]{16}[\w%+/=~-]*$")
PERHAPS_SECRET_IN_PATH = re.compile(
    r"((?:token|secret|password|pwd|auth|signature|hmac|jwt|session(?:_?id)?|ticket|(?<![a-z])(?:sig|key|hash|md5)"
    r"|apikey)(?:=|%3D))[^/~&;,]+|\beyJ[\w-]+\.[\w-]+\.[\w-]+(?=/)",
    re.IGNORECASE,
)

LOCAL_PATH = re.compile(r"(?:file://|~?/|\.\.[\\/]|[A-Za-z]:[\\/]|\\\\)(?:\S*|.*\.\w{1,5})")
FOLDER_IN_TEXT = re.compile(r"""(?<![^\s='"(\[,@])(?:file:/*|~)?/(?:[^\s/'"][^\n/'":=]*/)+""")


def scheme_of(address: str) -> str:
    """Empty for a path."""
    match = address[:1] != "/" and SCHEME.match(address)
    return match[1].lower() if match else ""


def is_web(address: str) -> bool:
    return scheme_of(address) in ("http", "https")


def host_of(address: str) -> str:
    return re.split(r"[/?#]", identity(address).partition("://")[2], maxsplit=1)[0].lower()


def well_formed(address: str) -> str:
    """The address with its password spelt as a URL needs it."""
    start, user_info, rest = _around_user_info(address)
    return f"{start}{quote(user_info, safe=':%')}@{rest}" if user_info else address


def identity(address: str) -> str:
    """The address without its password and its signature."""
    if scheme_of(address) in ("", *STORES):
        return address
    start, _, rest = _around_user_info(address)
    base, _, query = f"{start}{rest}".partition("#")[0].partition("?")
    if "hmac=" in base:
        base = AKAMAI_PATH_SIGNATURE.sub("", base)
    query = query and "&".join(_without_signature(query.split("&")))
    return f"{base}?{query}" if query else base


def shown(address: str) -> str:
    """What may be written to tables, reports and logs."""
    if not _may_hold_secret(address) or not scheme_of(address):
        return address
    scheme, _, rest = address.partition("://")
    is_stored = scheme.lower() in STORES
    if doubtful := (STORE_USER_INFO if is_stored else PERHAPS_USER_INFO).match(rest):
        rest = rest[doubtful.end() :]
    if not is_stored:
        rest = identity(f"{scheme}://{rest}").partition("://")[2]
    base, mark, query = rest.partition("?")
    if not is_stored:
        base = PERHAPS_SECRET_IN_PATH.sub(lambda secret: f"{secret[1] or ''}***", base)
    expires = bool(EXPIRY.search(address))
    pairs = [_masked(pair, expires) for pair in query.split("&")]
    return f"{scheme}://{'***@' if doubtful else ''}{base}{mark}{'&'.join(pairs)}"


def without_secrets(text: str) -> str:
    if "://" not in text or not _may_hold_secret(text):
        return text
    return URL_IN_TEXT.sub(lambda url: shown(url[0]), text)


def without_local_folders(text: str) -> str:
    """The text with each absolute path in it cut down to its last name."""
    if LOCAL_PATH.fullmatch(text):
        return PureWindowsPath(text).name  # It knows both kinds of separator.
    return FOLDER_IN_TEXT.sub("", text)


def _may_hold_secret(text: str) -> bool:
    return "?" in text or "@" in text or "#" in text or "=" in text or "%3" in text or "eyJ" in text


def _around_user_info(address: str) -> tuple[str, str, str]:
    """Returns `SCHEME://`, `USER:PASSWORD` or nothing, and the rest from the host on."""
    scheme, separator, rest = address.partition("://")
    if "@" in rest and scheme.lower() not in STORES:
        match = next(filter(None, (reading.match(rest) for reading in USER_INFO_READINGS)), None)
        if match and match[1] is not None:
            return scheme + separator, match[1], rest[match.end(1) + 1 :]
    return scheme + separator, "", rest


def _without_signature(pairs: list[str]) -> list[str]:
    if any(pair.startswith("sig=") for pair in pairs):
        pairs = [pair for pair in pairs if not AZURE_SIGNATURE.match(pair)]
    if any(map(NGINX_DIGEST.match, pairs)) and any(map(NGINX_TIME.match, pairs)):
        pairs = [pair for pair in pairs if not NGINX_SIGNATURE.match(pair)]
    return [pair for pair in pairs if pair and not SIGNATURE.match(pair)]


def _masked(pair: str, link_expires: bool) -> str:
    is_secret = PERHAPS_SECRET.match(pair) or (link_expires and LONG_VALUE.match(pair))
    return f"{pair.partition('=')[0]}=***" if is_secret else pair
