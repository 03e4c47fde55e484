BANNED = "guarantee"
