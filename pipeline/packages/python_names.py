"""Lists well-known Python distributions with their modules."""

from pipeline.packages.ecosystem import names_by_package

# Packages that several distributions fill, each with a module of its own.
_NAMESPACES = """airflow.providers azure azure.ai azure.communication azure.data azure.keyvault azure.mgmt
    azure.monitor azure.search azure.storage backports flufl google google.ads google.ai google.analytics
    google.cloud jaraco llama_index llama_index.embeddings llama_index.llms llama_index.readers
    llama_index.vector_stores oslo opentelemetry opentelemetry.exporter opentelemetry.instrumentation
    opentelemetry.propagators plone repoze ruamel snowflake sphinxcontrib zc zope"""
NAMESPACES = frozenset(_NAMESPACES.split())

# `distribution:module,module`. Of several distributions with one module, the usual one comes first.
MODULES_OF = names_by_package("""
    absl-py:absl ansible-core:ansible antlr4-python3-runtime:antlr4 apache-airflow:airflow apache-libcloud:libcloud
    argon2-cffi:argon2 attrs:attr,attrs beautifulsoup4:bs4 biopython:Bio brotlipy:brotli cassandra-driver:cassandra
    cattrs:cattr,cattrs cyclonedx-python-lib:cyclonedx django-cms:cms,menus django-compressor:compressor
    django-cors-headers:corsheaders django-countries:django_countries django-cryptography:django_cryptography
    django-filter:django_filters django-fsm-2:django_fsm django-graphql-jwt:graphql_jwt django-haystack:haystack
    django-js-asset:js_asset django-model-utils:model_utils django-money:djmoney django-oauth-toolkit:oauth2_provider
    django-parler:parler django-phonenumber-field:phonenumber_field django-q2:django_q django-rest-knox:knox
    django-silk:silk django-stubs-ext:django_stubs_ext django-timezone-field:timezone_field
    django-two-factor-auth:two_factor djangorestframework:rest_framework
    djangorestframework-api-key:rest_framework_api_key djangorestframework-csv:rest_framework_csv
    djangorestframework-gis:rest_framework_gis djangorestframework-jwt:rest_framework_jwt
    djangorestframework-simplejwt:rest_framework_simplejwt dnspython:dns dogpile-cache:dogpile
    drf-nested-routers:rest_framework_nested edx-opaque-keys:opaque_keys factory-boy:factory faiss-cpu:faiss
    faiss-gpu:faiss fonttools:fontTools fpdf2:fpdf gdal:osgeo gitpython:git google-api-core:google.api_core
    google-api-python-client:googleapiclient,apiclient google-auth:google.auth,google.oauth2
    google-cloud-aiplatform:google.cloud.aiplatform,vertexai
    google-cloud-core:google.cloud.exceptions,google.cloud.client google-cloud-firestore:google.cloud.firestore_v1
    google-cloud-pubsub:google.cloud.pubsub_v1 google-cloud-tasks:google.cloud.tasks_v2
    google-resumable-media:google.resumable_media
    googleapis-common-protos:google.api,google.rpc,google.type,google.longrunning graphql-core:graphql grpcio:grpc
    grpcio-health-checking:grpc_health grpcio-reflection:grpc_reflection grpcio-status:grpc_status
    grpcio-tools:grpc_tools hydra-core:hydra imbalanced-learn:imblearn import-linter:importlinter ipython:IPython
    jpype1:jpype kafka-python:kafka markdown-it-py:markdown_it matplotlib:matplotlib,mpl_toolkits,pylab
    mecab-python3:MeCab msgpack-python:msgpack mysql-connector-python:mysql mysqlclient:MySQLdb nats-py:nats
    newspaper3k:newspaper openai-agents:agents openai-whisper:whisper opencv-python:cv2 opencv-python-headless:cv2
    opencv-contrib-python:cv2 opencv-contrib-python-headless:cv2 opensearch-py:opensearchpy
    opentelemetry-api:opentelemetry.trace,opentelemetry.metrics,opentelemetry.context,opentelemetry.baggage
    opentelemetry-api:opentelemetry.propagate,opentelemetry._logs,opentelemetry.util
    opentelemetry-semantic-conventions:opentelemetry.semconv paho-mqtt:paho pdfminer-six:pdfminer
    phonenumberslite:phonenumbers pillow:PIL pillow-simd:PIL protobuf:google.protobuf psycopg:psycopg
    psycopg-binary:psycopg psycopg2:psycopg2 psycopg2-binary:psycopg2 py-cpuinfo:cpuinfo pycairo:cairo
    pycryptodome:Crypto pycryptodomex:Cryptodome pycrypto:Crypto pygithub:github pygobject:gi pyhamcrest:hamcrest
    pyjwt:jwt pymongo:pymongo,bson,gridfs pymupdf:fitz,pymupdf pynacl:nacl pyopengl:OpenGL pyopenssl:OpenSSL
    pyserial:serial pysocks:socks,sockshandler pystemmer:Stemmer pytelegrambotapi:telebot pytest:pytest,_pytest
    pytest-xdist:xdist python-dateutil:dateutil python-docx:docx python-dotenv:dotenv python-jose:jose
    python-json-logger:pythonjsonlogger python-ldap:ldap,ldif python-levenshtein:Levenshtein python-magic:magic
    python-memcached:memcache python-multipart:multipart,python_multipart python-pptx:pptx python-slugify:slugify
    python-telegram-bot:telegram python3-openid:openid python3-saml:onelogin pyusb:usb pywavelets:pywt
    pywin32:win32api,win32con,win32com,win32file,win32gui,win32event,win32process,win32security,pywintypes,pythoncom
    pyyaml:yaml,_yaml pyzmq:zmq scikit-image:skimage scikit-learn:sklearn scikit-optimize:skopt
    setuptools:setuptools,pkg_resources,distutils social-auth-app-django:social_django social-auth-core:social_core
    speechrecognition:speech_recognition strawberry-graphql:strawberry tortoise-orm:tortoise umap-learn:umap
    universal-pathlib:upath websocket-client:websocket wxpython:wx
    file-magic:magic
""")

# Widely used modules whose distribution has the same name. Code often imports them without declaring them.
_SAME_NAME = """aiohttp alembic anyio asgiref asyncpg babel bcrypt bleach boto3 botocore cachetools celery certifi cffi
    chardet charset_normalizer click colorama cryptography daphne django docker docutils elasticsearch fastapi filelock
    flask fsspec gevent greenlet gunicorn h11 httpcore httpx idna importlib_metadata itsdangerous jinja2 joblib
    jsonschema kombu lxml mako markdown markupsafe marshmallow mock msgpack networkx numpy oauthlib openai openpyxl
    packaging pandas paramiko pip platformdirs pluggy polars psutil pyarrow pydantic pydantic_core pygments pyparsing
    pytz regex redis requests rich scipy simplejson six sniffio sphinx sqlalchemy sqlparse starlette tenacity
    tensorflow toml tomli torch tornado tqdm transformers typer typing_extensions tzdata urllib3 uvicorn websockets
    werkzeug wheel wrapt wtforms yarl"""

# The usual distribution of each module.
DISTRIBUTIONS = {module: module.replace("_", "-") for module in _SAME_NAME.split()} | {
    module: name for name, modules in reversed(MODULES_OF.items()) for module in modules
}
