"""Build the offline phone app as a static site. It needs only the base install and npm."""

from dentalscreen.web.phone.site import build_site

__all__ = ["build_site"]
