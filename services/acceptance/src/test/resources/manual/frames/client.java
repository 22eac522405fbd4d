public class Examples extends SnippetFixtures {
    public void aClientCalls() {
        cluster(Counter::new);
        byte[] command = {};
        byte[] question = {};
        //@ after client.invoke => assertThat(text(result)).isEqualTo("1");
        //@ after client.submit => assertThat(text(later.join())).isEqualTo("2");
        //@ after client.query => assertThat(text(answer)).isEqualTo("2");
        //@ run client.query(question)
    }
}
