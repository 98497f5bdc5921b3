"""Remote addresses: which of them name the same file, and how one is shown without its secrets."""

import re

STORES = {"s3": "s3fs", "gs": "gcsfs", "hf": "huggingface_hub"}
VIDEO_ENDINGS = tuple(
    f".{ending}"
    for ending in "mp4 m4v mov mkv webm avi divx flv f4v wmv asf mpg mpeg m2v vob ts m2ts mts ogv 3gp rm rmvb mxf dv y4m".split()  # noqa: E501, SIM905
)
SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+]+)://")
URL_IN_TEXT = re.compile(r"[A-Za-z][A-Za-z0-9+]{1,9}://[^\s\"\\<>]+")
USER_INFO = re.compile(r"^([^/]+//)[^/?#]*@")
# These change each time that a link to the same file is signed: by S3, CloudFront, Google, Alibaba, Tencent, Akamai.
SIGNATURE = re.compile(
    r"(x-(amz|goog|oss)-[^=]*|(aws|oss)accesskeyid|googleaccessid|signature|sig|expires|policy|key-pair-id"
    r"|q-(sign|ak|key|header|url)[^=]*|hdnts|hdnea|__token__|access_token|auth_key)=",
    re.IGNORECASE,
)
AZURE_SIGNATURE = re.compile(r"(s[veptrsi]|spr|srt|sip|sdd|ses|sk(oid|tid|[tesv]))=")
# These may be secret, but may also be what tells two files apart.
PERHAPS_SECRET = re.compile(
    r"[^=]*(token|key|secret|pass|pwd|auth|sig|credential|session|hmac|jwt|hash|md5|ticket|code)[^=]*=|[^=]*=.{40}",
    re.IGNORECASE,
)


def scheme_of(address: str) -> str:
    """Empty for a path."""
    match = address[:1] != "/" and SCHEME.match(address)
    return match[1].lower() if match else ""


def is_web(address: str) -> bool:
    return scheme_of(address) in ("http", "https")


def host_of(address: str) -> str:
    return re.split(r"[/?#]", identity(address).partition("://")[2], maxsplit=1)[0].lower()


def identity(address: str) -> str:
    """The address without its password and its signature."""
    if "@" in address and scheme_of(address) not in STORES:
        address = USER_INFO.sub(r"\1", address)
    if ("?" not in address and "#" not in address) or scheme_of(address) in STORES:
        return address
    base, _, query = address.partition("#")[0].partition("?")
    pairs = query.split("&")
    if any(pair.startswith("sig=") for pair in pairs):
        pairs = [pair for pair in pairs if not AZURE_SIGNATURE.match(pair)]
    query = "&".join(pair for pair in pairs if pair and not SIGNATURE.match(pair))
    return f"{base}?{query}" if query else base


def shown(address: str) -> str:
    """What may be written to tables, reports and logs."""
    if ("?" not in address and "@" not in address and "#" not in address) or not scheme_of(address):
        return address
    base, mark, query = identity(address).partition("?")
    pairs = (f"{pair.partition('=')[0]}=***" if PERHAPS_SECRET.match(pair) else pair for pair in query.split("&"))
    return base + mark + "&".join(pairs)


def without_secrets(text: str) -> str:
    if "://" not in text or ("?" not in text and "@" not in text):
        return text
    return URL_IN_TEXT.sub(lambda url: shown(url[0]), text)
