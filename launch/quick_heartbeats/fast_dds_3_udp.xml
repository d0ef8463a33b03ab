<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <!-- Others then send to us by UDP. What they leave in shared memory for a killed reader can clog it for good. -->
  <participant profile_name="receives_by_udp" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
    </rtps>
  </participant>
  <data_writer profile_name="quick_heartbeats" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>10000000</nanosec></heartbeat_period>
    </times>
  </data_writer>
</profiles>
