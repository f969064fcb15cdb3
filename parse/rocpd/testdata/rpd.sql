-- An rpd file with two processes, written for these tests from the columns that rocmProfileData fills in.
-- A test keeps the lines of schema 2 or 3. The second process's ids start at 2^32.
CREATE TABLE rocpd_metadata (id INTEGER PRIMARY KEY, tag TEXT, value TEXT);
INSERT INTO rocpd_metadata (tag, value) VALUES ('schema_version', '3.0.5');
CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string TEXT);
CREATE TABLE rocpd_ustring (id INTEGER PRIMARY KEY, string TEXT); -- since 3
CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid INTEGER, tid INTEGER, start INTEGER, "end" INTEGER, apiName_id INTEGER,
  category_id INTEGER, domain_id INTEGER, -- since 3
  args_id INTEGER);
CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId INTEGER, queueId INTEGER,
  completionSignal TEXT, -- before 3
  start INTEGER, "end" INTEGER, description_id INTEGER, opType_id INTEGER);
CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id INTEGER, op_id INTEGER);
CREATE TABLE rocpd_kernelapi (api_ptr_id BIGINT PRIMARY KEY, stream TEXT, gridX INTEGER, gridY INTEGER, gridZ INTEGER,
  workgroupX INTEGER, workgroupY INTEGER, workgroupZ INTEGER, groupSegmentSize INTEGER, privateSegmentSize INTEGER);
CREATE TABLE rocpd_copyapi (api_ptr_id BIGINT PRIMARY KEY, stream TEXT, size INTEGER, width INTEGER, height INTEGER, kind INTEGER);
CREATE TABLE rocpd_monitor (id INTEGER PRIMARY KEY, deviceType TEXT, deviceId INTEGER, monitorType TEXT, start INTEGER, "end" INTEGER, value TEXT);
CREATE TABLE rocpd_counter (id INTEGER PRIMARY KEY, value REAL, op_id INTEGER, name_id INTEGER); -- since 3

INSERT INTO rocpd_string VALUES (1, ''), (2, 'hipMalloc'), (3, 'hipMemcpyAsync'), (4, 'hipLaunchKernel'), (5, 'hipExtModuleLaunchKernel'),
  (6, 'UserMarker'), (7, 'hcc_activity_callback'), (8, 'KernelExecution'), (9, 'Task'), (10, 'CopyHostToDevice'), (11, '_Z4fillPi'),
  (12, 'hipGraphLaunch'), (13, 'SQ_WAVES'), (14, 'torch'), (15, 'aten::mm'), (16, 'Memcpy');
INSERT INTO rocpd_string VALUES (20, 'ptr=0x2000 | size=0x1000'), (21, 'step 1'); -- before 3
INSERT INTO rocpd_ustring VALUES (20, 'ptr=0x2000 | size=0x1000'), (21, 'step 1'); -- since 3
INSERT INTO rocpd_api (id, pid, tid, start, "end", apiName_id, args_id) VALUES
  (1, 50, 50, 1000000, 1001000, 2, 20), (2, 50, 50, 1002000, 1003000, 3, 1), (3, 50, 50, 1004000, 1005000, 4, 1),
  (4, 50, 50, 1006000, 1007000, 5, 1), (5, 50, 50, 1008000, 1009000, 6, 21), (6, 50, 50, 1010000, 1011000, 7, 1),
  (4294967297, 60, 61, 1020000, 1021000, 12, 1);
INSERT INTO rocpd_api (id, pid, tid, start, "end", apiName_id, domain_id, args_id) VALUES (7, 50, 50, 1012000, 1013000, 15, 14, 1); -- since 3
INSERT INTO rocpd_op (id, gpuId, queueId, start, "end", description_id, opType_id) VALUES
  (1, 2, 0, 1003000, 1003500, 1, 10), (2, 2, 0, 1003500, 1004000, 1, 16), (3, 2, 0, 1005000, 1006000, 11, 8), (4, 2, 0, 1007000, 1008000, 11, 8),
  (4294967297, 3, 1, 1022000, 1023000, 11, 9), (4294967298, 3, 1, 1024000, 1025000, 11, 9);
INSERT INTO rocpd_api_ops (api_id, op_id) VALUES (2, 1), (2, 2), (3, 3), (4, 4), (4294967297, 4294967297);
INSERT INTO rocpd_kernelapi VALUES (3, '0x0', 4, 2, 1, 256, 1, 1, 512, 0), (4, '0x0', 1024, 2, 1, 256, 1, 1, 0, 0), (4294967297, '0x0', 9, 9, 9, 1, 1, 1, 0, 0);
INSERT INTO rocpd_copyapi VALUES (2, '0x55aa', 4096, '', '', 1);
INSERT INTO rocpd_monitor VALUES (4294967297, 'gpu', 0, 'power', 1020000, 1030000, '180.5');
INSERT INTO rocpd_counter (op_id, name_id, value) VALUES (3, 13, 32); -- since 3
