-- One of each kind of event, for the tables of rocpd.sql.
-- results.db.gz is what sqlite3 makes of that file and this one.
INSERT INTO rocpd_string_UUID (id, string) VALUES (5, 'hipMemcpy'), (6, 'MEMORY_COPY_HOST_TO_DEVICE'), (7, 'MEMORY_COPY_DEVICE_TO_HOST'),
  (8, 'MARKER_CORE_RANGE_API'), (9, 'roctxThreadRangeA'), (10, 'hipMalloc'), (11, 'KFD_PAGE_FAULT'), (12, 'PAGE_FAULT_READ'),
  (13, 'hipGraphLaunch'), (14, 'HIP_EVENT_RECORD'), (15, 'SPM'), (16, 'warm up'), (17, 'amd_smi'), (18, 'hipGetSymbolAddress');
INSERT INTO rocpd_event_UUID (id, category_id, stack_id) VALUES
  (1, 2, 11), (2, 2, 12), (3, 2, 13), (4, 2, 14), (10, 3, 13), (11, 3, 0), (12, 1, 12), (13, 1, 14), (14, 1, 11), (15, 17, 0);
INSERT INTO rocpd_event_UUID (id, category_id, stack_id, extdata) VALUES
  (5, 8, 10, '{"message":"warm \"up\""}'), (6, 8, 15, '{"message": "here"}'), (7, 11, 0, '{"address":4096}');
INSERT INTO rocpd_arg_UUID (event_id, position, name, value) VALUES
  (1, 0, 'ptr', '0x7ffe10'), (1, 1, 'size', '4096'), (2, 0, 'sizeBytes', '4096'), (2, 1, 'kind', 'HostToDevice'), (3, 0, 'stream', '0');
INSERT INTO rocpd_region_UUID (id, pid, tid, start, "end", name_id, event_id) VALUES
  (10, 1, 1, 1000000, 1090000, 9, 5), (11, 1, 1, 1001000, 1005000, 10, 1), (12, 1, 1, 1010000, 1020000, 5, 2),
  (13, 1, 1, 1030000, 1032000, 4, 3), (14, 1, 1, 1060000, 1070000, 18, 4), (19, 1, 1, 1033000, 1034000, 12, 7);
INSERT INTO rocpd_track_UUID (id, pid, tid, name_id) VALUES (1, 1, 1, 8), (2, 1, 1, 15), (3, 1, NULL, 17);
INSERT INTO rocpd_sample_UUID (id, track_id, timestamp, event_id) VALUES (15, 1, 1080000, 6), (16, 3, 1002000, 15);
INSERT INTO rocpd_kernel_dispatch_UUID (id, pid, tid, agent_id, kernel_id, queue_id, stream_id, start, "end",
  private_segment_size, group_segment_size, workgroup_size_x, grid_size_x, grid_size_y, region_name_id, event_id) VALUES
  (1, 1, 1, 2, 1, 3, 0, 1035000, 1045001, 16, 20480, 256, 1024, 2, 16, 10),
  (2, 1, 1, 2, 2, 3, 5, 1046000, 1050000, 0, 0, 64, 64, 1, 1, 11);
INSERT INTO rocpd_pmc_event_UUID (event_id, pmc_id, value) VALUES (10, 1, 96), (10, 2, 0.375), (10, 1, 64), (15, 2, 0.5);
INSERT INTO rocpd_memory_copy_UUID (pid, tid, start, "end", name_id, dst_agent_id, src_agent_id, size, stream_id, event_id) VALUES
  (1, 1, 1011000, 1019000, 6, 2, 0, 4096, 0, 12), (1, 1, 1061000, 1062000, 7, 0, 2, 8, NULL, 13);
INSERT INTO rocpd_memory_allocate_UUID (pid, tid, agent_id, type, level, start, "end", address, size, event_id) VALUES
  (1, 1, 2, 'ALLOC', 'REAL', 1002000, 1003000, 8192, 4096, 14), (1, 1, 0, 'ALLOC', 'REAL', 1006000, 1007000, 65536, 512, NULL),
  (1, 1, NULL, 'FREE', 'REAL', 1085000, 1086000, 8192, 0, NULL);

INSERT INTO rocpd_event_UUID (id, category_id, stack_id) VALUES (20, 2, 20), (21, 3, 20), (22, 1, 20); -- since 3.0.2
INSERT INTO rocpd_region_UUID (id, pid, tid, start, "end", name_id, event_id) VALUES (20, 1, 1, 1100000, 1102000, 13, 20); -- since 3.0.2
INSERT INTO rocpd_graph_launch_UUID (pid, agent_id, start, "end", graph_exec_id, kernel_dispatch_count, event_id) VALUES (1, 2, 1100500, 1101500, 7, 1, 22); -- since 3.0.2
INSERT INTO rocpd_kernel_dispatch_UUID (id, pid, agent_id, kernel_id, queue_id, stream_id, graph_exec_id, graph_node_id, start, "end", -- since 3.0.2
  workgroup_size_x, grid_size_x, event_id) VALUES (3, 1, 2, 1, 3, 0, 7, 0, 1103000, 1104000, 64, 64, 21); -- since 3.0.2

INSERT INTO rocpd_sample_UUID (id, track_id, timestamp, event_id) VALUES (30, 2, 1047000, 11), (31, 2, 1048000, 11); -- since 3.0.3
INSERT INTO rocpd_pmc_event_UUID (event_id, sample_id, pmc_id, value) VALUES (11, 30, 1, 3), (11, 30, 1, 4), (11, 31, 1, 9); -- since 3.0.3

INSERT INTO rocpd_hip_event_UUID (pid, start, "end", name_id, agent_id, queue_id, stream_id) VALUES (1, 1105000, 1106000, 14, 2, 3, 0); -- since 3.0.4
