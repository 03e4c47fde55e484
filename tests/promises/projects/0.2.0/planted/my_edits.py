def move(item, rng):
    return item.response.replace("north", rng.choice(["south", "east"]))
