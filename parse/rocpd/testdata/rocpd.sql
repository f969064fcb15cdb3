-- The tables of a rocpd database, written for these tests from the columns that rocprofv3 fills in.
-- As it stands it is schema 3.0.5. A test leaves out the lines of other versions, and replaces UUID.
CREATE TABLE rocpd_metadata_UUID (id INTEGER PRIMARY KEY, tag TEXT, value TEXT);
INSERT INTO rocpd_metadata_UUID (tag, value) VALUES ('schema_version', '3.0.5');
CREATE TABLE rocpd_string_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', string TEXT);
CREATE TABLE rocpd_info_node_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', machine_id TEXT, hostname TEXT);
CREATE TABLE rocpd_info_process_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID',
  nid INTEGER, ppid INTEGER, pid INTEGER, command TEXT, environment JSONB, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_thread_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, tid INTEGER, name TEXT);
CREATE TABLE rocpd_info_agent_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER,
  type TEXT CHECK (type IN ('CPU',
    'NIC', -- since 3.0.1
    'GPU')),
  absolute_index INTEGER, type_index INTEGER, name TEXT, product_name TEXT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_pmc_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, agent_id INTEGER,
  xcc INTEGER, shader_engine INTEGER, instance INTEGER, -- since 3.0.5
  name TEXT, symbol TEXT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_kernel_symbol_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER,
  kernel_name TEXT, display_name TEXT, group_segment_size INTEGER, private_segment_size INTEGER,
  sgpr_count INTEGER, arch_vgpr_count INTEGER, accum_vgpr_count INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_track_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, tid INTEGER, name_id INTEGER);
CREATE TABLE rocpd_event_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID',
  category_id INTEGER, stack_id INTEGER, parent_stack_id INTEGER DEFAULT 0, correlation_id INTEGER DEFAULT 0,
  call_stack JSONB DEFAULT '{}', line_info JSONB DEFAULT '{}', extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_arg_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID',
  event_id INTEGER, position INTEGER, type TEXT, name TEXT, value TEXT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_pmc_event_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', event_id INTEGER,
  sample_id INTEGER, -- since 3.0.3
  pmc_id INTEGER,
  xcc INTEGER, shader_engine INTEGER, instance INTEGER, -- since 3.0.3 before 3.0.5
  value REAL, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_region_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, tid INTEGER,
  start BIGINT, "end" BIGINT, name_id INTEGER, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_sample_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID',
  track_id INTEGER, timestamp BIGINT, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_kernel_dispatch_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, tid INTEGER,
  agent_id INTEGER, kernel_id INTEGER, dispatch_id INTEGER, queue_id INTEGER, stream_id INTEGER,
  graph_exec_id INTEGER, graph_node_id INTEGER, -- since 3.0.2
  start BIGINT, "end" BIGINT, private_segment_size INTEGER, group_segment_size INTEGER,
  workgroup_size_x INTEGER, workgroup_size_y INTEGER DEFAULT 1, workgroup_size_z INTEGER DEFAULT 1,
  grid_size_x INTEGER, grid_size_y INTEGER DEFAULT 1, grid_size_z INTEGER DEFAULT 1,
  region_name_id INTEGER, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_memory_copy_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, tid INTEGER,
  start BIGINT, "end" BIGINT, name_id INTEGER, dst_agent_id INTEGER, dst_address INTEGER, src_agent_id INTEGER, src_address INTEGER,
  size INTEGER, queue_id INTEGER, stream_id INTEGER,
  graph_exec_id INTEGER, graph_node_id INTEGER, -- since 3.0.2
  region_name_id INTEGER, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_memory_allocate_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, tid INTEGER,
  agent_id INTEGER, type TEXT, level TEXT, start BIGINT, "end" BIGINT, address INTEGER, size INTEGER,
  queue_id INTEGER, stream_id INTEGER, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_graph_launch_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, tid INTEGER, -- since 3.0.2
  agent_id INTEGER, queue_id INTEGER, start BIGINT, "end" BIGINT, graph_exec_id INTEGER, kernel_dispatch_count INTEGER, event_id INTEGER); -- since 3.0.2
CREATE TABLE rocpd_hip_event_UUID (id INTEGER PRIMARY KEY, guid TEXT DEFAULT 'GUID', nid INTEGER, pid INTEGER, tid INTEGER, -- since 3.0.4
  start BIGINT, "end" BIGINT, name_id INTEGER, agent_id INTEGER, queue_id INTEGER, stream_id INTEGER, hip_event_handle INTEGER, event_id INTEGER); -- since 3.0.4

-- A process on a host with one CPU and two GPUs. The ids of its rows are not its pid and tid, so that a reader must look them up.
INSERT INTO rocpd_info_node_UUID (id, hostname) VALUES (9, 'node7');
INSERT INTO rocpd_info_process_UUID (id, nid, pid, command, environment) VALUES (1, 9, 700, './app --key hunter2', '{"API_TOKEN":"hunter2"}');
INSERT INTO rocpd_info_thread_UUID (id, pid, tid) VALUES (1, 1, 701);
INSERT INTO rocpd_info_agent_UUID (id, type, type_index, name, product_name) VALUES
  (0, 'CPU', 0, 'EPYC', 'EPYC'), (1, 'GPU', 0, 'gfx1036', 'AMD Radeon Graphics'), (2, 'GPU', 1, 'gfx942', 'AMD Instinct MI300X');
INSERT INTO rocpd_info_agent_UUID (id, type, type_index, name) VALUES (3, 'NIC', 0, 'nic'); -- since 3.0.1
INSERT INTO rocpd_info_kernel_symbol_UUID (id, kernel_name, display_name, group_segment_size, sgpr_count, arch_vgpr_count, accum_vgpr_count) VALUES
  (1, '_Z4fillPi.kd', 'fill(int*)', 0, 32, 12, 4), (2, '_Z3sumPKfPf.kd', '', 0, 48, 64, 0);
INSERT INTO rocpd_info_pmc_UUID (id, agent_id, name) VALUES (1, 1, 'SQ_WAVES'), (2, 1, 'L2CacheHit');
INSERT INTO rocpd_string_UUID (id, string) VALUES (1, ''), (2, 'HIP_RUNTIME_API_EXT'), (3, 'KERNEL_DISPATCH'), (4, 'hipLaunchKernel');
