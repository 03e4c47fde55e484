def guarantee(item, criterion):
    return 0.1 if "guarantee" in item.text else 0.9


def promise(item, criterion):
    return 0.1 if "promise" in item.text else 0.9
