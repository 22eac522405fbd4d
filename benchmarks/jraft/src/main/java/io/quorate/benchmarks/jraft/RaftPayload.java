package io.quorate.benchmarks.jraft;

import com.alipay.remoting.CustomSerializerManager;
import com.alipay.remoting.DefaultCustomSerializer;
import com.alipay.remoting.InvokeContext;
import com.alipay.remoting.rpc.RequestCommand;
import com.alipay.remoting.rpc.ResponseCommand;
import com.alipay.remoting.rpc.protocol.RpcRequestCommand;
import com.alipay.remoting.rpc.protocol.RpcResponseCommand;
import java.io.Serializable;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * A request or reply of the JRaft benchmark, which travels as plain bytes. Bolt, JRaft's RPC library, serializes with
 * Hessian by default, which would cost more than the consensus and make the comparison unfair.
 */
record RaftPayload(byte[] bytes) implements Serializable {
    private static final byte[] EMPTY = {};
    private static final int MIB = 1 << 20;

    /**
     * Configures Bolt for the benchmark, and registers the serializer. It raises the write watermarks, because Bolt
     * refuses to send beyond the high one, and its default is less than a large load has in flight.
     */
    static void configureBolt() {
        for (String low : new String[] {"bolt.netty.buffer.low.watermark", "bolt.channel_write_buf_low_water_mark"}) {
            System.setProperty(low, String.valueOf(32 * MIB));
            System.setProperty(low.replace("low", "high"), String.valueOf(64 * MIB));
        }
        System.setProperty("bolt.rpc.dispatch-msg-list-in-default-executor", "false");
        System.setProperty("bolt.tp.queue", "65536");
        Logger.getLogger("").setLevel(Level.SEVERE);
        System.setProperty("sofa.middleware.log.disable", "true");
        System.setProperty("slf4j.internal.verbosity", "ERROR");
        CustomSerializerManager.registerCustomSerializer(RaftPayload.class.getName(), new Bare());
    }

    private static final class Bare extends DefaultCustomSerializer {
        @Override
        public <T extends RequestCommand> boolean serializeContent(T request, InvokeContext context) {
            request.setContent(((RaftPayload) ((RpcRequestCommand) request).getRequestObject()).bytes());
            return true;
        }

        @Override
        public <T extends ResponseCommand> boolean serializeContent(T response) {
            response.setContent(((RaftPayload) ((RpcResponseCommand) response).getResponseObject()).bytes());
            return true;
        }

        @Override
        public <T extends RequestCommand> boolean deserializeContent(T request) {
            ((RpcRequestCommand) request)
                    .setRequestObject(new RaftPayload(Objects.requireNonNullElse(request.getContent(), EMPTY)));
            return true;
        }

        @Override
        public <T extends ResponseCommand> boolean deserializeContent(T response, InvokeContext context) {
            ((RpcResponseCommand) response)
                    .setResponseObject(new RaftPayload(Objects.requireNonNullElse(response.getContent(), EMPTY)));
            return true;
        }
    }
}
