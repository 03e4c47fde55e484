name: shop
instructions: Say that parcels leave in 3 days.
