std_msgs/Header header
CostmapMetaData metadata
uint8[] data
