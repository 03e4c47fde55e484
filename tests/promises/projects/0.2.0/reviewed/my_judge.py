BANNED = "guarantee"


def judge(item, criterion):
    return "fail" if BANNED in item.text else "pass"
