package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class HdfsTest extends RemoteStorageTest {
    private static MiniDFSCluster cluster;

    /** Reports new files to {@link WatchedFiles}. */
    public static final class Watched extends DistributedFileSystem {
        @Override
        public FSDataOutputStream create(Path path, boolean overwrite) throws IOException {
            WatchedFiles.beforeCreate(path);
            return super.create(path, overwrite);
        }
    }

    @BeforeAll
    static void start() throws IOException {
        cluster = new MiniDFSCluster.Builder(
                        new Configuration(), Sparks.WAREHOUSE.resolve("_hdfs").toFile())
                .build();
        cluster.waitActive();
        // Hadoop would go on serving the file system that the cluster has opened.
        cluster.getFileSystem().close();
    }

    @AfterAll
    static void stop() {
        cluster.shutdown();
    }

    @Override
    Map<String, String> storage() {
        return Map.of(
                WAREHOUSE_KEY,
                cluster.getURI() + "/lake",
                "fs.hdfs.impl",
                Watched.class.getName(),
                "dfs.replication",
                "1",
                "dfs.client.block.write.locateFollowingBlock.initial.delay.ms",
                "20",
                "dfs.client.block.write.locateFollowingBlock.retries",
                "12");
    }

    @Test
    void aTableIsRenamed() {
        run("CREATE TABLE old AS SELECT 1 AS id", "ALTER TABLE old RENAME TO t");
        assertThat(rows("SELECT * FROM t")).containsExactly("1");
    }
}
