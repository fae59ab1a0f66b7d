// The library that every config is made from. docs/configs.md explains each argument and key.
// A recipe is a network and a reader, which `training` puts together.

// LaBSE has met more small languages. The papers' systems tune their encoder, and keep to XLM-R.
local labse = 'sentence-transformers/LaBSE@836121a0533e5664b21c7aacc5d22951f2b8b25b';
local xlm_r = 'FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089';
local checkpoints = 5;
local sample_steps = 250;
local tag_dim = 50;

local listed(value) = if std.isArray(value) then value else [value];
local is_sample(data) = data == std.extVar('CMTB_SAMPLE');
local device(cuda) = { device: if cuda then 'cuda' else 'cpu' };
local choose(kind, name, choices) =
  if std.objectHas(choices, name) then choices[name]
  else error "unknown %s '%s'. The choices are: %s." % [kind, name, std.join(', ', std.objectFields(choices))];

// Networks: the keys of a model, with the way to train it.

local bilstm(input, hidden, layers, dropout) =
  { type: 'fused_bilstm', input_size: input, hidden_size: hidden, num_layers: layers, dropout: dropout };

local biaffine(encoder, arc, label, dropout) =
  local projection(width) =
    { input_dim: 2 * encoder.hidden_size, num_layers: 1, hidden_dims: width, activations: 'leaky_relu' };
  {
    type: 'cross_lingual_biaffine',
    pos_tag_embedding: { embedding_dim: tag_dim, vocab_namespace: 'pos' },
    encoder: encoder,
    arc_representation_dim: arc,
    tag_representation_dim: label,
    arc_feedforward: projection(arc),
    tag_feedforward: projection(label),
    dropout: dropout,
  };

local small_sizes = {
  laptop: {
    encoder(input):: bilstm(input, 128, 2, 0.2),
    arc: 128, label: 48, spelling: 32, dropout: 0.2, tag_dropout: 0, tag_noise: 0.1,
    batch_words: 1000, steps: 2000,
    optimizer: { type: 'adam', lr: 1.4e-2, betas: [0.9, 0.98] },
    schedule: { type: 'linear_with_warmup', warmup_steps: 50 },
  },
  // 50 passes over the data, with the settings of Dozat and Manning (2017).
  paper: {
    // The fused kernels have no dropout between time steps.
    encoder(input):: {
      type: 'stacked_bidirectional_lstm', input_size: input, hidden_size: 400, num_layers: 3,
      use_highway: false, layer_dropout_probability: 0.33, recurrent_dropout_probability: 0.33,
    },
    arc: 500, label: 100, spelling: 0, dropout: 0.33, tag_dropout: 0.33, tag_noise: 0,
    batch_words: 5000, steps: null, epochs: 50,
    optimizer: { type: 'adam', lr: 2e-3, betas: [0.9, 0.9] },
    schedule: { type: 'stepwise_decay', factor: 0.75, steps: 5000 },
  },
};

// It reads cross-lingual vectors and clusters. One that trains on no word of the target has no
// learned endings, and no swapped tags for words to overrule: they would tie it to the source.
local small_network(size, tagger=true, dimensions=50, clusters=256, lexical=true, sees_target=true) =
  local embedder = {
    type: 'cross_lingual',
    vector_dim: if lexical then dimensions else 0,
    cluster_dim: if lexical then 50 else 0,
    clusters: clusters,
    spelling_dim: if sees_target then size.spelling else 0,
  };
  local word_dim = embedder.vector_dim + embedder.cluster_dim + embedder.spelling_dim;
  size {
    lexicon: { dimensions: dimensions, clusters: clusters },
    model: biaffine(size.encoder(word_dim + tag_dim), size.arc, size.label, size.dropout) {
      text_field_embedder: embedder,
      [if tagger && lexical then 'tagger']:
        { encoder: { type: 'fused_bilstm', input_size: word_dim, hidden_size: 96 }, dropout: size.dropout },
      word_dropout: size.dropout,
      tag_dropout: if lexical then size.tag_dropout else 0,
      tag_noise: if sees_target then size.tag_noise else 0,
    },
  };

// Those layers of an encoder that are not frozen learn slowly.
local adam_on_encoder(rate) = { type: 'fused_adam', lr: rate, encoder_lr: 1.5e-4, betas: [0.9, 0.98] };

// A pretrained multilingual encoder, whose upper layers are tuned with the parser.
local on_tuned_encoder(encoder, tagger) =
  local word_dim = 384;
  {
    lexicon: null,
    model: biaffine(bilstm(word_dim + tag_dim, 192, 1, 0.1), 192, 48, 0.1) {
      text_field_embedder: { type: 'multilingual_encoder', pretrained_file: encoder, output_dim: word_dim },
      [if tagger then 'tagger']: { encoder: { type: 'pass_through', input_dim: word_dim }, dropout: 0.1 },
      word_dropout: 0.1,
      tag_dropout: 0,
      tag_noise: 0.05,
    },
    batch_words: 300, steps: 1200,
    optimizer: adam_on_encoder(4e-3),
    schedule: { type: 'linear_with_warmup', warmup_steps: 30 },
  };

// The network of `base` and `auto`: a tagger and a parser on an encoder that stays as it is.
local on_frozen_encoder(embedder) =
  local word_dim = 256, all_layers = 1000;
  {
    model: biaffine(bilstm(word_dim + tag_dim, 160, 2, 0.1), 192, 48, 0.1) {
      text_field_embedder: embedder {
        type: 'multilingual_encoder', output_dim: word_dim, gloss_dim: 32,
        frozen_layers: all_layers, standardize: true, int8: true,
      },
      tagger: {
        encoder: { type: 'fused_bilstm', input_size: word_dim, hidden_size: 128 },
        dropout: 0.1, practice: 0.7, features: true,
      },
      word_dropout: 0.05,
      tag_dropout: 0,
      tag_noise: 0.05,
    },
    batch_words: 500,
    // Each row of a table is met in few steps.
    optimizer: adam_on_encoder(3e-3) { parameter_groups: [[['[.]table[.]'], { lr: 1e-2 }]] },
    schedule: { type: 'linear_with_warmup', warmup_steps: 20 },
  };

// Stages: configs that another one needs trained first.

local data_of(stage) = if std.isObject(stage) && std.objectHas(stage, 'train_data_path') then stage.train_data_path;

// A stage that names no data takes that of the config which it serves.
local serving(config, stage) =
  if data_of(stage) != null && is_sample(data_of(stage)) then stage { train_data_path: config.train_data_path } else stage;

// `reader` is a function of the finished config, so that its stages follow a change of the data.
local training(language, network, reader, data, seed, cuda, steps=null, start=null, corrected=null) = {
  local this = self,
  steps::
    if steps != null then steps
    else if is_sample(self.train_data_path) && network.steps != null then sample_steps
    else network.steps,
  start:: serving(self, start),
  random_seed: seed,
  numpy_seed: seed,
  pytorch_seed: seed,
  // There is no validation data: no target-language tree may choose a checkpoint.
  train_data_path: data,
  datasets_for_vocab_creation: ['train'],
  [if start != null then 'vocabulary']: { type: 'of_teacher', teacher: this.start },
  dataset_reader:
    if corrected == null then reader(this)
    else { type: 'corrected', reader: reader(this), trees: corrected, language: language },
  validation_dataset_reader: { type: 'conllu_or_text', language: language },
  model: network.model {
    language: language,
    initializer: {
      regexes: if start != null then [['.*', { type: 'from_teacher', teacher: this.start }]] else [
        ['.*(arc_attention._weight_matrix|tag_bilinear.*)', { type: 'zero' }],
        ['_pos_tag_embedding.weight', { type: 'normal' }],
      ],
    },
  },
  data_loader: {
    batch_sampler: { type: 'max_tokens_sampler', max_tokens: network.batch_words, sorting_keys: ['sentences'], padding_noise: 0.02 },
    [if this.steps != null then 'batches_per_epoch']: std.ceil(this.steps / checkpoints),
  },
  validation_data_loader: {
    batch_sampler: { type: 'max_tokens_sampler', max_tokens: 2000, sorting_keys: ['sentences'], padding_noise: 0 },
  },
  trainer: {
    num_epochs: if this.steps == null then network.epochs else checkpoints,
    optimizer: network.optimizer,
    learning_rate_scheduler: network.schedule,
    grad_norm: 5,
    checkpointer: { type: 'atomic', keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  } + if cuda then { cuda_device: 0, use_amp: true } else { cuda_device: -1 },
};

// What each system of Zhang et al. (2019) asks of the training reader.
local systems = {
  delex: { ratio: 0, lexicon: null },
  src: { ratio: 0 },
  partproj: { type: 'partly_projected' },
  tgt: { ratio: 1 },
  src_tgt: { ratio: 1, add_source: true },
  mix: { ratio: 0.7 },
  src_mix: { ratio: 0.7, add_source: true },
};

{
  // A parser for any language: the base, taught further from all that the data folder holds for it.
  auto(
    language,
    data=std.extVar('CMTB_DATA'),
    treebanks=std.extVar('CMTB_TREEBANKS'),
    base=null,
    corrected=null,
    own_treebank=false,
    epochs=3,
    seed=1,
    reader={},
    encoder=labse,
    cuda=false,
    trees=null,
  )::
    local leave_out = if own_treebank then [] else [language];
    local start =
      if base != null then base
      else if treebanks == '' && encoder == labse && !own_treebank then std.extVar('CMTB_BASE')
      else $.base(treebanks, data, leave_out, encoder=encoder, cuda=cuda);
    // The base says which encoder it has.
    local network = on_frozen_encoder({ spelling_dim: 64 }) { steps: null, epochs: epochs };
    local voting(this) = {
      type: 'auto',
      language: language,
      base: this.start,
      treebanks: treebanks,
      leave_out: leave_out,
      [if corrected != null then 'corrected']: corrected,
      [if trees != null then 'trees']: trees,
    } + device(cuda) + reader;
    training(language, network, voting, data, seed, cuda, start=start, corrected=corrected),

  // A tagger and parser of many languages, from an even sample of the treebanks in a folder.
  base(
    treebanks=std.extVar('CMTB_TREEBANKS'),
    data=std.extVar('CMTB_DATA'),
    leave_out=[],
    steps=null,
    words=400000,
    layers=0.6,
    seed=1,
    encoder=labse,
    cuda=false,
    shareable=false,
  )::
    local network = on_frozen_encoder({ pretrained_file: encoder, layers: layers }) { steps: 5000 };
    local sources(this) = {
      type: 'sources',
      treebanks: treebanks,
      leave_out: listed(leave_out),
      words: words,
      gloss_share: 0.4,
      [if shareable then 'shareable']: true,
    };
    training('xx', network, sources, data, seed, cuda, steps),

  // The laptop network, trained on a larger model's parses of all the language's text.
  student(
    language,
    teacher,
    data=std.extVar('CMTB_DATA'),
    steps=null,
    sentences=30000,
    seed=1,
    cuda=false,
    corrected=null,
  )::
    local network = small_network(small_sizes.laptop);
    local taught(this) =
      { type: 'taught', language: language, teacher: serving(this, teacher), sentences: sentences, lexicon: network.lexicon }
      + device(cuda);
    local folder = if is_sample(data) && data_of(teacher) != null then data_of(teacher) else data;
    training(language, network, taught, folder, seed, cuda, steps, corrected=corrected),

  // The systems of Zhang et al. (2019), from a source treebank and its translations.
  config(
    language,
    system='mix',
    size='laptop',
    source_language='en',
    data=std.extVar('CMTB_DATA'),
    steps=null,
    seed=1,
    tagger=true,
    dimensions=50,
    clusters=256,
    reader={},
    encoder=xlm_r,
    cuda=false,
    start=null,
    corrected=null,
    parsed_pairs=0,
  )::
    local targets = listed(language), sources = listed(source_language);
    assert std.length(targets) > 0 && std.length(sources) > 0 : 'a list of languages is empty.';
    assert std.length(targets + sources) == 2 || size == 'encoder' : "several languages need size='encoder'.";
    // A language is its own source in a teacher's `src`, and where `data` is a file of its trees.
    local supervised = system == 'src' || std.length(std.findSubstr('.conll', data)) > 0;
    local guarded = if supervised && targets == sources[:1] then sources[1:] else sources;
    assert std.length(std.setInter(std.set(targets), std.set(guarded))) == 0 : 'a target language is also a source.';
    assert system != 'delex' || size != 'encoder' : "delex reads no words, so it cannot have size='encoder'.";
    assert parsed_pairs == 0 || !std.objectHas(reader, 'teacher')
           : 'both parsed_pairs and a teacher are given; choose one.';
    local transfer = choose('system', system, systems) + reader;
    assert parsed_pairs == 0 || !std.objectHas(transfer, 'ratio') || transfer.ratio != 0
           : '%s translates nothing at ratio 0, so it cannot have parsed_pairs.' % system;
    local lexical = system != 'delex';
    local small(size) =
      small_network(size, tagger, dimensions, clusters, lexical, lexical && (system != 'src' || targets == sources));
    local network = choose('size', size, {
      laptop: small(small_sizes.laptop),
      paper: small(small_sizes.paper),
      encoder: on_tuned_encoder(encoder, tagger),
    });
    local mixing(this) =
      local translated = [
        { type: 'code_mixed', language: target, source_language: sources[0], lexicon: network.lexicon }
        + device(cuda) + transfer
        + (if std.objectHas(reader, 'teacher') then { teacher: serving(this, reader.teacher) } else {})
        for target in targets
      ];
      local source_parser = $.config(sources[0], 'src', source_language=sources[0], data=this.train_data_path, cuda=cuda);
      local parsed = [
        own { teacher: source_parser, sentences: parsed_pairs, lexicon: null, add_source: false }
        for own in translated
        if parsed_pairs != 0
      ];
      local others = [
        { type: 'code_mixed', language: code, source_language: code, ratio: 0, lexicon: null }
        for code in sources[1:]
      ];
      local readers = translated + parsed + others;
      if std.length(readers) == 1 then readers[0] else { type: 'joined', readers: readers };
    training(targets[0], network, mixing, data, seed, cuda, steps, start, corrected),
}
