"""The browser's side of the product: one capture page, with two backends.

`server` is the screening station and needs the `serve` extra. `phone` builds the offline app and
does not, so nothing is imported here.
"""
