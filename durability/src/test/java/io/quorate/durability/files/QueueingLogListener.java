package io.quorate.durability.files;

import io.quorate.storage.ConsensusLog;
import java.io.IOException;
import java.util.Queue;

/** Puts each synced ticket and each failure into a queue, where a test's own thread can wait for it. */
record QueueingLogListener(Queue<Object> heard) implements ConsensusLog.Listener {
    @Override
    public void onSynced(long ticket) {
        heard.add(ticket);
    }

    @Override
    public void onFailure(IOException cause) {
        heard.add(cause);
    }
}
