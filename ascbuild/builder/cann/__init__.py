"""Building with the CANN toolkit: device binaries, host libraries and the aclnn API."""
