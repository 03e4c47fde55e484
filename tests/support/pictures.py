"""Small images of one colour."""

import io
from base64 import b64encode

from PIL import Image


def picture(colour, kind="PNG", size=16):
    file = io.BytesIO()
    Image.new("RGB", (size, size) if isinstance(size, int) else size, colour).save(file, kind)
    return file.getvalue()


def data_url(data):
    return f"data:image/png;base64,{b64encode(data).decode()}"
