package io.quorate.benchmarks.jraft;

import com.alipay.remoting.AsyncContext;
import com.alipay.remoting.BizContext;
import com.alipay.remoting.rpc.RpcServer;
import com.alipay.remoting.rpc.protocol.AsyncUserProcessor;
import com.alipay.sofa.jraft.Closure;
import com.alipay.sofa.jraft.Iterator;
import com.alipay.sofa.jraft.JRaftUtils;
import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.RaftGroupService;
import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.core.StateMachineAdapter;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.entity.Task;
import com.alipay.sofa.jraft.option.ApplyTaskMode;
import com.alipay.sofa.jraft.option.NodeOptions;
import com.alipay.sofa.jraft.rpc.RaftRpcServerFactory;
import com.alipay.sofa.jraft.rpc.impl.BoltRpcServer;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotReader;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * One JRaft node, as a process with a synced log and a state machine that does no work. Its arguments are its
 * directory, its own address and the addresses of all nodes. It exits when its standard input ends.
 */
public final class RaftNode {
    /** How many entries JRaft takes into one batch. The default of 32 makes it sync more often than it needs to. */
    private static final int APPLY_BATCH = 1024;

    private static final int QUEUED = 65_536;

    /** The time between snapshots. JRaft truncates its log only after a snapshot. */
    private static final int SNAPSHOT_SECONDS = 30;

    /**
     * The election timeout. It is long, so that a node which is starved while another system is measured does not look
     * like a dead leader.
     */
    private static final int ELECTION_MILLIS = 5000;

    private static final RaftPayload DONE = new RaftPayload(new byte[0]);

    private RaftNode() {}

    public static void main(String[] arguments) throws IOException {
        RaftPayload.configureBolt();
        Path directory = Files.createDirectories(Path.of(arguments[0]));
        PeerId self = JRaftUtils.getPeerId(arguments[1]);
        NodeOptions options = new NodeOptions();
        options.setInitialConf(JRaftUtils.getConfiguration(arguments[2]));
        options.setLogUri(directory.resolve("log").toString());
        options.setRaftMetaUri(directory.resolve("meta").toString());
        options.setSnapshotUri(directory.resolve("snapshots").toString());
        options.setSnapshotIntervalSecs(SNAPSHOT_SECONDS);
        options.setElectionTimeoutMs(ELECTION_MILLIS);
        options.setApplyTaskMode(ApplyTaskMode.Blocking);
        options.setDisableCli(true);
        options.setFsm(new Idle());
        options.getRaftOptions().setApplyBatch(APPLY_BATCH);
        options.getRaftOptions().setDisruptorBufferSize(QUEUED);
        options.getRaftOptions().setOpenStatistics(false);

        // JRaft's own factory would listen on every interface.
        RpcServer bolt = new RpcServer(self.getIp(), self.getPort(), true);
        BoltRpcServer server = new BoltRpcServer(bolt);
        RaftRpcServerFactory.addRaftRequestProcessors(server);
        Node node = new RaftGroupService("compare", self, options, server).start(false);
        bolt.registerUserProcessor(new Intake(node));
        server.init(null);
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    private static final class Idle extends StateMachineAdapter {
        @Override
        public void onSnapshotSave(SnapshotWriter writer, Closure done) {
            done.run(Status.OK());
        }

        @Override
        public boolean onSnapshotLoad(SnapshotReader reader) {
            return true;
        }

        @Override
        public void onApply(Iterator entries) {
            for (; entries.hasNext(); entries.next()) {
                if (entries.done() != null) {
                    entries.done().run(Status.OK());
                }
            }
        }
    }

    private static final class Intake extends AsyncUserProcessor<RaftPayload> {
        private final Node node;

        Intake(Node node) {
            this.node = node;
        }

        @Override
        public void handleRequest(BizContext context, AsyncContext reply, RaftPayload request) {
            node.apply(new Task(
                    ByteBuffer.wrap(request.bytes()),
                    status -> reply.sendResponse(status.isOk() ? DONE : status.toString())));
        }

        @Override
        public boolean processInIOThread() {
            return true;
        }

        @Override
        public String interest() {
            return RaftPayload.class.getName();
        }
    }
}
