<!-- Drives to a pose, but only along a plan that collision_checker has proved free.
     Set bt_navigator's default_server_timeout to 500, as nav2_bringup.launch.py does. -->
<root BTCPP_format="4" main_tree_to_execute="NavigateWhileFree">
  <BehaviorTree ID="NavigateWhileFree">
    <RecoveryNode name="GetUnstuck" number_of_retries="6">
      <RecoveryNode name="StopAndReplan" number_of_retries="50">
        <Sequence>
          <Script code="refused := false; may_keep_plan := false; is_guarded := false"/>
          <!-- With the guard: <Script code="is_guarded := true"/> -->
          <PipelineSequence name="Drive">
            <PlannerSelector default_planner="GridBased" selected_planner="{planner}"/>
            <ControllerSelector default_controller="FollowPath" selected_controller="{controller}"/>
            <RateController hz="1">
              <Sequence name="CheckEachNewPlan">
                <RecoveryNode name="Plan" number_of_retries="1">
                  <ComputePathToPose goal="{goal}" planner_id="{planner}" path="{new_path}" error_code_id="{compute_path_error_code}"/>
                  <Sequence>
                    <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
                    <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
                  </Sequence>
                </RecoveryNode>
                <Fallback _onFailure="refused := true">
                  <Sequence _onSuccess="may_keep_plan := is_guarded">
                    <!-- A late answer counts as a refusal, so each question is asked twice. -->
                    <RetryUntilSuccessful num_attempts="2">
                      <IsPathValid path="{new_path}"/>
                    </RetryUntilSuccessful>
                    <SetBlackboard value="{new_path}" output_key="path"/>
                  </Sequence>
                  <!-- The guard stops for what has just appeared, so the planner may have one more second. -->
                  <ScriptCondition code="may_keep_plan" _onSuccess="may_keep_plan := false"/>
                </Fallback>
              </Sequence>
            </RateController>
            <RateController hz="5" _skipIf="is_guarded">
              <RetryUntilSuccessful num_attempts="2" _onFailure="refused := true">
                <IsPathValid path="{path}"/>
              </RetryUntilSuccessful>
            </RateController>
            <RecoveryNode name="Follow" number_of_retries="1">
              <FollowPath path="{path}" controller_id="{controller}" error_code_id="{follow_path_error_code}"/>
              <Sequence>
                <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
                <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
              </Sequence>
            </RecoveryNode>
          </PipelineSequence>
        </Sequence>
        <!-- The robot stands. The planner's costmap may be a second behind, or the checker may be restarting. -->
        <Sequence name="AfterRefusal">
          <ScriptCondition code="refused"/>
          <RecoveryNode name="AwaitFreePlan" number_of_retries="2">
            <Sequence>
              <ComputePathToPose goal="{goal}" planner_id="{planner}" path="{new_path}" error_code_id="{compute_path_error_code}"/>
              <IsPathValid path="{new_path}" _onFailure="compute_path_error_code := 208"/>
            </Sequence>
            <Wait wait_duration="1"/>
          </RecoveryNode>
        </Sequence>
      </RecoveryNode>
      <Sequence>
        <Fallback name="CouldItHelp">
          <ScriptCondition code="refused"/>
          <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
          <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
        </Fallback>
        <ReactiveFallback>
          <GoalUpdated/>
          <!-- An unguarded Spin could make the very turn that was refused. -->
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
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>
</root>
