<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <data_writer profile_name="quick_heartbeats" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>10000000</nanosec></heartbeat_period>
    </times>
  </data_writer>
</profiles>
