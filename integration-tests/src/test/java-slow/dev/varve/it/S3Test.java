package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Needs an S3 server on this machine, with a bucket {@code varve} and the credentials below. {@code .ci/run} starts one. */
class S3Test extends RemoteStorageTest {
    private static final String WAREHOUSE = "s3a://varve/" + UUID.randomUUID();

    /** Reports new files to {@link WatchedFiles}. */
    public static final class Watched extends S3AFileSystem {
        @Override
        public FSDataOutputStream create(Path path, boolean overwrite) throws IOException {
            WatchedFiles.beforeCreate(path);
            return super.create(path, overwrite);
        }
    }

    @Override
    Map<String, String> storage() {
        Integer port = Integer.getInteger("varve.s3.port");
        Assumptions.assumeTrue(port != null, "There is no S3 server; set -Dvarve.s3.port");
        return Map.of(
                WAREHOUSE_KEY,
                WAREHOUSE,
                "fs.s3a.impl",
                Watched.class.getName(),
                "fs.s3a.endpoint",
                "http://127.0.0.1:" + port,
                "fs.s3a.endpoint.region",
                "us-east-1",
                "fs.s3a.path.style.access",
                "true",
                "fs.s3a.aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                "fs.s3a.access.key",
                "test",
                "fs.s3a.secret.key",
                "test-secret",
                "fs.s3a.fast.upload.buffer",
                "array");
    }

    @Test
    void aRenameIsRefused() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        assertRefused(() -> sql("ALTER TABLE t RENAME TO other"), "VARVE_UNSUPPORTED_STATEMENT", "file by file");
        assertThat(rows("SELECT * FROM t")).containsExactly("1");
    }
}
