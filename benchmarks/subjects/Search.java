import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

/** Has Lucene index made-up articles in memory, and search them for words and phrases. */
public class Search {
  static final Random random = new Random(7);

  /** A few words are common and most are rare. */
  static String words(int count) {
    return Stream.generate(() -> "term" + random.nextInt(1 << random.nextInt(16)))
        .limit(count)
        .collect(Collectors.joining(" "));
  }

  public static void main(String[] arguments) throws Exception {
    var analyzer = new StandardAnalyzer();
    var writer = new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig(analyzer));
    for (int article = 0; article < 5000; article++) {
      writer.addDocument(java.util.List.of(new TextField("text", words(100), Field.Store.YES)));
    }
    var searcher = new IndexSearcher(DirectoryReader.open(writer));
    var queries = new QueryBuilder(analyzer);
    long characters = 0;
    for (int round = 0; round < 600; round++) {
      var query = round % 2 == 0 ? queries.createBooleanQuery("text", words(2))
                                 : queries.createPhraseQuery("text", words(2));
      for (var hit : searcher.search(query, 5).scoreDocs)
        characters += searcher.doc(hit.doc).get("text").length();
    }
    System.out.println(characters);
  }
}
