# What `axcal tune` learned. You may edit `criteria`; the judge must then be certified again.
# Guidance and examples can hold your users' text: read them before you commit this file.
format: 1
method: threshold
criteria:
  grounded:
    threshold: 3.0
    regression:
      bias: -6.7863
      weights:
        judge:
          score: 2.2621

# Leave the rest as it is. `measured` is on the tuning data, before any edit of yours.
# The items of `learned_from`, and their groups, are never evidence for this judge.
measured:
  grounded:
    labels: human
    baseline: rated
    before:
      items: 24
      errors: 12
      tpr: 1.0
      tnr: 0.0
      kappa: 0.0
    after:
      items: 24
      errors: 0
      tpr: 1.0
      tnr: 1.0
      kappa: 1.0
learned_from: ['00cd479cef73', '0245f3e072a4', '08aa5d1c5763', '0d42625d6117', '13cc4e690506',
  '1c7e8587369c', '1e928794bbb6', '1fcbf934c9b2', '26818b2e4e23', '26a6ba1eef73', '2bcf4b1e6b90',
  '380a6160cf27', '39a2a7f383de', '43a51bb06dc3', '44a3671f9c92', '457d7e662ca9', '48614bff18a9',
  '4869405062f0', '4aacbe233dfc', '4f668469de19', '571154a6a6ed', '5e0f6246c8f7', '5f3c04e16396',
  '6da2c85ea405', '6ee4478ce550', '702423bda354', '739b46220e7c', '7aa3a429bb87', '7bf06e40f76d',
  '8dc6797322b2', '9032ad04b322', '93cffd33d980', '9cea59752c67', '9d87458b796b', a8c7f466b28d,
  aed207780fb7, ba75c8cbcc78, bb3ea181b7ec, cde9d1f7a4a5, dadbde6181b5, e4a2413fc318, e51d9c674947,
  e608e80a791e, e792b77587c3, eef28f6e99b8, efb70b51bf70, f15267f37b05, fe9b0f0c9ce2]
written: e02dd393a92b033703b242f1
checksum: '94d6c2e0285c8c0b7f8e027e'
