include ../../variables.mak
include $(SRC_DIR)/modules/rules.mak
