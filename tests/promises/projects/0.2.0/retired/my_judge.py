def judge(item, criterion):
    return "pass" if item.text.removeprefix("Your parcel") in item.context else "fail"
