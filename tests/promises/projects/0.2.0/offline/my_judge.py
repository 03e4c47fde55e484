from my_words import BANNED


def judge(item, criterion):
    return "fail" if BANNED in item.text else "pass"
