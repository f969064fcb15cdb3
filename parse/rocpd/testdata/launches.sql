-- A million kernels of 4 us, each with its call and that call's six arguments, for the tables of rocpd.sql.
CREATE TEMP VIEW launch AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1000000)
  SELECT i, 1676717768000000 + 10000 * i AS time FROM n;
CREATE TEMP TABLE parameter (position, type, name, value);
INSERT INTO parameter VALUES (0, 'void const*', 'function_address', '0x201470'), (1, 'dim3', 'numBlocks', '{z=1, y=1, x=4}'),
  (2, 'dim3', 'dimBlocks', '{z=1, y=1, x=256}'), (3, 'void**', 'args', '0x7ffec90344e0'),
  (4, 'unsigned long', 'sharedMemBytes', '0'), (5, 'ihipStream_t*', 'stream', '0');
INSERT INTO rocpd_event_UUID (id, category_id, stack_id) SELECT i, 2, i FROM launch;
INSERT INTO rocpd_region_UUID (id, nid, pid, tid, start, "end", name_id, event_id) SELECT i, 9, 1, 1, time, time + 3000, 4, i FROM launch;
INSERT INTO rocpd_arg_UUID (event_id, position, type, name, value) SELECT i, position, type, name, value FROM launch CROSS JOIN parameter;
INSERT INTO rocpd_event_UUID (id, category_id, stack_id) SELECT 1000000 + i, 3, i FROM launch;
INSERT INTO rocpd_kernel_dispatch_UUID (id, nid, pid, tid, agent_id, kernel_id, dispatch_id, queue_id, stream_id, start, "end",
  private_segment_size, group_segment_size, workgroup_size_x, grid_size_x, region_name_id, event_id)
  SELECT i, 9, 1, 1, 2, 1 + i % 2, i, 1, 0, time + 5000, time + 9000, 0, 0, 256, 1024, 1, 1000000 + i FROM launch;
