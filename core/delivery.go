package core

// RingPrefix opens every ring.
const RingPrefix = "[doorbell] "
