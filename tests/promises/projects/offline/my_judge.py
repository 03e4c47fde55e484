from my_words import banned

from axcal import Verdict


def judge(item, criterion):
    if banned() in item.text:
        return Verdict("fail", reason="It makes a promise", evidence=banned())
    return "pass"
