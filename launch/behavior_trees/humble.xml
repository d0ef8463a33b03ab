<!-- jazzy.xml for Humble, which has no scripts and no error codes. -->
<root main_tree_to_execute="NavigateWhileFree">
  <BehaviorTree ID="NavigateWhileFree">
    <RecoveryNode name="GetUnstuck" number_of_retries="6">
      <RecoveryNode name="StopAndReplan" number_of_retries="50">
        <PipelineSequence name="Drive">
          <SetBlackboard output_key="refused" value="no"/>
          <RateController hz="1">
            <Sequence name="CheckEachNewPlan">
              <RecoveryNode name="Plan" number_of_retries="1">
                <ComputePathToPose goal="{goal}" planner_id="GridBased" path="{path}"/>
                <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
              </RecoveryNode>
              <Fallback>
                <RetryUntilSuccessful num_attempts="2"><IsPathValid path="{path}"/></RetryUntilSuccessful>
                <ForceFailure><SetBlackboard output_key="refused" value="yes"/></ForceFailure>
              </Fallback>
            </Sequence>
          </RateController>
          <RateController hz="5">
            <Fallback>
              <RetryUntilSuccessful num_attempts="2"><IsPathValid path="{path}"/></RetryUntilSuccessful>
              <ForceFailure><SetBlackboard output_key="refused" value="yes"/></ForceFailure>
            </Fallback>
          </RateController>
          <RecoveryNode name="Follow" number_of_retries="1">
            <FollowPath path="{path}" controller_id="FollowPath"/>
            <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          </RecoveryNode>
        </PipelineSequence>
        <BlackboardCheckString name="AfterRefusal" value_A="{refused}" value_B="yes" return_on_mismatch="FAILURE">
          <RecoveryNode name="AwaitFreePlan" number_of_retries="2">
            <Sequence>
              <ComputePathToPose goal="{goal}" planner_id="GridBased" path="{path}"/>
              <IsPathValid path="{path}"/>
            </Sequence>
            <Wait wait_duration="1"/>
          </RecoveryNode>
        </BlackboardCheckString>
      </RecoveryNode>
      <ReactiveFallback>
        <GoalUpdated/>
        <RoundRobin name="LastResorts">
          <Fallback name="MakeRoom">
            <BackUp backup_dist="0.3" backup_speed="0.15" time_allowance="3"/>
            <DriveOnHeading dist_to_travel="0.3" speed="0.15" time_allowance="3"/>
          </Fallback>
          <!-- With the guard: <Spin spin_dist="1.57" time_allowance="3"/> -->
          <Sequence>
            <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
            <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            <!-- With the guard: <ForceSuccess><ReinitializeGlobalLocalization name="Forget" service_name="velocity_guard/forget"/></ForceSuccess> -->
            <Wait name="LookAgain" wait_duration="2"/>
          </Sequence>
        </RoundRobin>
      </ReactiveFallback>
    </RecoveryNode>
  </BehaviorTree>
</root>
