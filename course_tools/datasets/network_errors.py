"""Why a request failed, in words that follow its address and name the remedy."""

import os
import ssl

import requests
import urllib3

REMEDY = "Correct it, or unset it"


def explain(error: Exception, timeout: float) -> str:
    # For a certificate file that does not exist, requests raises a bare OSError.
    if type(error) in (OSError, requests.exceptions.SSLError) and (fault := certificate_fault()):
        return f"could not be checked, because {fault}"
    match error:
        case requests.exceptions.SSLError():
            return (
                "could not prove who it is (an SSL error). If your network inspects traffic, set "
                "REQUESTS_CA_BUNDLE to its certificate file"
            )
        case requests.Timeout() | urllib3.exceptions.TimeoutError():
            return f"timed out: it sent nothing for {timeout:g} seconds"
        case urllib3.exceptions.ProtocolError():
            return "cut the connection before the end of the file"
    return "could not be reached: check the address and the network"


def certificate_fault() -> str | None:
    """What is wrong with the certificate file that the environment names, if anything is."""
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        if path := os.environ.get(variable):
            try:
                if not os.path.isdir(path):
                    ssl.create_default_context(cafile=path)
            except ssl.SSLError:
                return f"{variable} is set to {path}, which holds no certificates. {REMEDY}"
            except OSError:
                return f"{variable} is set to {path}, which cannot be opened. {REMEDY}"
            return None
    return None
