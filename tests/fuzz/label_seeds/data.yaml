path: ../set
train: [images/a, b.txt]
names:
  0: &x car
  1: *x
