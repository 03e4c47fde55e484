from pathlib import Path


def banned():
    return Path(__file__).with_name("banned.txt").read_text().strip()
